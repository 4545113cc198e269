__global__ void count_levels(const unsigned char* values, int count, unsigned* histogram) {
  __shared__ unsigned own[LEVELS];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * LEVELS + threadIdx.x; i < count; i += gridDim.x * LEVELS) atomicAdd(&own[values[i]], 1);
  __syncthreads();
  atomicAdd(&histogram[threadIdx.x], own[threadIdx.x]);
}

__global__ void remap(unsigned char* values, int count, const unsigned* histogram) {
  __shared__ unsigned char table[LEVELS];
  unsigned so_far = 0;
  for (int level = 0; level < threadIdx.x; ++level) so_far += histogram[level];
  table[threadIdx.x] = 255.0f * so_far / count;
  __syncthreads();
  for (int i = blockIdx.x * LEVELS + threadIdx.x; i < count; i += gridDim.x * LEVELS) values[i] = table[values[i]];
}

int equalise(unsigned char* values, int count) {
  unsigned char* on_device;
  unsigned *histogram, counts[LEVELS];
  cudaMalloc(&on_device, count);
  cudaMalloc(&histogram, sizeof counts);
  cudaMemcpy(on_device, values, count, cudaMemcpyHostToDevice);
  cudaMemset(histogram, 0, sizeof counts);
  const int blocks = count / (16 * LEVELS) + 1;
  count_levels<<<blocks, LEVELS>>>(on_device, count, histogram);
  remap<<<blocks, LEVELS>>>(on_device, count, histogram);
  cudaMemcpy(values, on_device, count, cudaMemcpyDeviceToHost);
  cudaMemcpy(counts, histogram, sizeof counts, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  cudaFree(histogram);
  int levels = 0;
  for (const unsigned each : counts) levels += each > 0;
  return levels;
}
