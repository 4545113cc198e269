// y = A x, for a square matrix in CSR form: row r has the entries starts[r] to starts[r + 1] - 1.
// A row may be empty. All pointers are DEVICE pointers. Use no atomics.
void spmv(const int* starts, const int* columns, const float* entries, const float* x, float* y, int rows,
          int nonzeros) {
  // TODO
}
