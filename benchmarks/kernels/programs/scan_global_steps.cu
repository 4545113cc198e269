// A first attempt: Hillis-Steele in global memory, with one launch for each distance.
#include <cuda_runtime.h>

__global__ void add_step(const float* from, float* to, int n, int distance) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i >= distance)
    to[i] = from[i] + from[i - distance];
  else
    to[i] = from[i];
}

void solve(const float* in, float* out, int n) {
  static float* scratch;
  if (!scratch) cudaMalloc(&scratch, 16777216 * sizeof(float));
  const float* from = in;
  for (int d = 1; d < n; d *= 2) {
    float* to = from == scratch ? out : scratch;
    add_step<<<n / 256, 256>>>(from, to, n, d);
    from = to;
  }
  if (from != out) cudaMemcpy(out, from, n * sizeof(float), cudaMemcpyDeviceToDevice);
}
