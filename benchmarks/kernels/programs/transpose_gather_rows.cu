// Each block writes one row of the output, gathering it from a column of the input.
#include <cuda_runtime.h>

constexpr int COLUMNS = 4096;

constexpr int THREADS = 256;

__global__ void gather(const float* in, float* out, int rows) {
  int c = blockIdx.x;
  for (int r = threadIdx.x; r < rows; r += blockDim.x) {
    out[c * rows + r] = in[r * COLUMNS + c];
  }
}

void solve(const float* in, float* out, int n) {
  int rows = n / COLUMNS;
  dim3 grid(COLUMNS);
  dim3 block(THREADS);
  gather<<<grid, block>>>(in, out, rows);
}
