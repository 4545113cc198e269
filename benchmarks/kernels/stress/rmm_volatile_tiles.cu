// Volatile shared tiles sized at launch are 24 wide, so warps straddle rows and no load is merged.
#include <cuda_runtime.h>

__global__ void addPairs(const unsigned* A, const unsigned* B, unsigned* P, unsigned* Q, int N) {
  int e = blockIdx.x * blockDim.x + threadIdx.x, i = e / N, k = e % N;
  P[e] = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
  Q[e] = B[2 * e] + B[2 * e + 1];
}

__global__ void tiled(const unsigned* P, const unsigned* Q, unsigned* C, int N) {
  extern __shared__ unsigned space[];
  int T = blockDim.x, H = N / 2, x = threadIdx.x, y = threadIdx.y;
  volatile unsigned *Ps = space, *Qs = space + T * T;
  int i = blockIdx.x * T + x, j = blockIdx.y * T + y;
  unsigned sum = 0;
  for (int k0 = 0; k0 < N; k0 += T) {
    Ps[x * T + y] = i < H && k0 + y < N ? P[i * N + k0 + y] : 0;
    Qs[x * T + y] = j < H && k0 + x < N ? Q[(k0 + x) * H + j] : 0;
    __syncthreads();
    for (int k = 0; k < T; k++) sum += Ps[x * T + k] * Qs[k * T + y];
    __syncthreads();
  }
  if (i < H && j < H) C[i * H + j] = sum;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C, *P, *Q;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMalloc(&P, sizeof(int) * H * N);
  cudaMalloc(&Q, sizeof(int) * N * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  addPairs<<<H * N / 256, 256>>>(A, B, P, Q, N);
  const int T = 24, tiles = (H + T - 1) / T;
  tiled<<<dim3(tiles, tiles), dim3(T, T), 2 * T * T * sizeof(int)>>>(P, Q, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(P);
  cudaFree(Q);
}
