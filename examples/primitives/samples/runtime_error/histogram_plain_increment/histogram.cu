// Threads increment the same bin without atomics.

__global__ void increment(const unsigned char* bytes, unsigned* counts, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) ++counts[bytes[i]];
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, 1024);
  increment<<<1, 256>>>(bytes, counts, n);
}
