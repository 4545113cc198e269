// A warp for each row.
__global__ void multiply(const int* starts, const int* columns, const float* entries, const float* x,
                         float* y, int rows) {
  const int row = blockIdx.x * 8 + threadIdx.y;
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row] + threadIdx.x; k < starts[row + 1]; k += 32) sum += entries[k] * x[columns[k]];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x == 0) y[row] = sum;
}

void spmv(const int* starts, const int* columns, const float* entries, const float* x, float* y, int rows,
          int nonzeros) {
  multiply<<<(rows + 7) / 8, dim3(32, 8)>>>(starts, columns, entries, x, y, rows);
}
