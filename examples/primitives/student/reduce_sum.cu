// Task reduce_sum: set *total to the sum of x[0] to x[n - 1], for any n from 1 up.
//
// Both are DEVICE pointers. Leave x unchanged. *total arrives holding garbage.

void reduce_sum(const float* x, float* total, int n) {
  // TODO
}
