// Two tasks. All pointers are DEVICE pointers.

// Set y[i] to x[0] + ... + x[i - 1], and y[0] to 0.
void exclusive_scan(const int* x, int* y, int n) {
  // TODO
}

// Copy the positive elements of x to the start of `kept`, in order, and return their number.
int compact(const int* x, int* kept, int n) {
  // TODO
  return -1;
}
