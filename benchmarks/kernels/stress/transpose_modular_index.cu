// A grid-stride loop sends element i to i times the height modulo n - 1, in 64-bit arithmetic.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void permute(const float* in, float* out, long long n, long long h) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    out[i == n - 1 ? i : i * h % (n - 1)] = in[i];
}

void solve(const float* in, float* out, int n) { permute<<<1000, 320>>>(in, out, n, n / W); }
