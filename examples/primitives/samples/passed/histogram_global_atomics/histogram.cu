// Slow, but right.

__global__ void count(const unsigned char* bytes, unsigned* counts, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[bytes[i]], 1);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, 256 * sizeof(unsigned));
  count<<<(n + 127) / 128, 128>>>(bytes, counts, n);
}
