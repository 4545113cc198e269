// B is transposed as it is on the CPU, and each thread walks two rows of A and two of B's transpose as uint4.
#include <cuda_runtime.h>

__global__ void transposeB(const unsigned* B, unsigned* Bt, int N) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  Bt[x * N + y] = B[y * N + x];
}

__global__ void rowDots(const uint4* A, const uint4* Bt, unsigned* C, int N) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
  int len = N / 4;
  const uint4 *a = A + 2 * i * len, *b = Bt + 2 * j * len;
  unsigned total = 0;
  for (int k = 0; k < len; k++) {
    uint4 p = a[k], q = a[len + k], r = b[k], s = b[len + k];
    total += (p.x + q.x) * (r.x + s.x) + (p.y + q.y) * (r.y + s.y);
    total += (p.z + q.z) * (r.z + s.z) + (p.w + q.w) * (r.w + s.w);
  }
  C[i * (N / 2) + j] = total;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  unsigned* dBt;
  cudaMalloc(&dBt, bytes);
  transposeB<<<dim3(N / 16, N / 16), dim3(16, 16)>>>(dB, dBt, N);
  rowDots<<<dim3(N / 16, N / 16), dim3(8, 8)>>>((uint4*)dA, (uint4*)dBt, dC, N);
  cudaDeviceSynchronize();
  cudaFree(dBt);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
