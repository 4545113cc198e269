// A fetch is checked like any other load.
#include "../support.cuh"

__global__ void fetch(cudaTextureObject_t texture, float* out) {
  // expect texture_never_filled: uninitialized_read advice
  // expect texture_destroyed: out_of_bounds
  // expect texture_memory_freed: out_of_bounds|use_after_free
  out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}

int main(int, char** argv) {
  Array<float> out(32);
  float* data;
  cudaMalloc(&data, 128);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {data, cudaCreateChannelDesc<float>(), 128};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  SCENARIO(texture_never_filled) {}
  SCENARIO(texture_destroyed) cudaMemset(data, 0, 128), cudaDestroyTextureObject(texture);
  SCENARIO(texture_memory_freed) cudaMemset(data, 0, 128), cudaFree(data);
  fetch<<<1, 32>>>(texture, out);
  cudaDeviceSynchronize();
}
