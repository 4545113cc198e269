// Each launch adds the upper half of the array to the lower half.
#include <cuda_runtime.h>

constexpr int THREADS = 256;

__global__ void fold(const float* in, float* out, int kept, int n) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i < kept) out[i] = in[i] + (i + kept < n ? in[i + kept] : 0.f);
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, sizeof(float) << 23);
  while (n > 1) {
    int kept = (n + 1) / 2;
    fold<<<(kept + THREADS - 1) / THREADS, THREADS>>>(in, kept == 1 ? out : work, kept, n);
    in = work;
    n = kept;
  }
}
