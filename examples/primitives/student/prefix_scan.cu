// Task prefix_scan: replace each x[i] by x[0] + ... + x[i], wrapping at 32 bits, for any n from 2 up.
//
// x is a DEVICE pointer.

void prefix_scan(unsigned* x, int n) {
  // TODO
}
