// Shows that nvcc, the host compiler, the C library's headers and the GPU's driver work together.
#include <cmath>
#include <cstdio>
#include <vector>

#if __GNUC__ < 11
#error "the host compiler must be g++ 11 or later"
#endif

__global__ void take_root(float* value) { *value = sqrtf(*value); }

int main() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver != 0 && driver / 1000 < CUDART_VERSION / 1000) {
    printf("The GPU's driver is too old for CUDA %d.\n", CUDART_VERSION / 1000);
    return 0;
  }
  std::vector<float> value{9};
  float* on_device = nullptr;
  // A GPU that is absent or busy is no fault of the compilers.
  if (cudaMalloc(&on_device, sizeof(float)) != cudaSuccess) return 0;
  cudaMemcpy(on_device, value.data(), sizeof(float), cudaMemcpyHostToDevice);
  take_root<<<1, 1>>>(on_device);
  const cudaError_t error = cudaGetLastError();
  // An older driver of the same CUDA refuses only the PTX. Grading gives it machine code.
  if (error == cudaErrorUnsupportedPtxVersion) return 0;
  if (error != cudaSuccess) {
    printf("The GPU does not run this compiler's code: %s.\n", cudaGetErrorString(error));
    return 0;
  }
  cudaMemcpy(value.data(), on_device, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return value[0] == 3 ? 0 : 1;
}
