// For each 128 of k, one launch sums two thin panels and another adds their product to the output.
#include <cuda_runtime.h>

#define PANEL 128

__global__ void makePanels(const unsigned* A, const unsigned* B, unsigned* P, unsigned* Q, int N, int k0) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  int a = id / PANEL * 2 * N + k0 + id % PANEL;
  P[id] = A[a] + A[a + N];
  Q[id] = B[k0 * N + 2 * id] + B[k0 * N + 2 * id + 1];
}

// The whole depth of a panel fits in shared memory, so one barrier is enough.
__global__ void update(const unsigned* P, const unsigned* Q, unsigned* C, int H) {
  __shared__ unsigned p[32][PANEL + 1], q[PANEL][32];
  int x = threadIdx.x, y = threadIdx.y;
  for (int e = y * 16 + x; e < 32 * PANEL; e += 256) {
    p[e / PANEL][e % PANEL] = P[blockIdx.y * 32 * PANEL + e];
    q[e / 32][e % 32] = Q[e / 32 * H + blockIdx.x * 32 + e % 32];
  }
  __syncthreads();
  unsigned s00 = 0, s01 = 0, s10 = 0, s11 = 0;
#pragma unroll 8
  for (int k = 0; k < PANEL; k++) {
    s00 += p[y][k] * q[k][x];
    s01 += p[y][k] * q[k][x + 16];
    s10 += p[y + 16][k] * q[k][x];
    s11 += p[y + 16][k] * q[k][x + 16];
  }
  C += (blockIdx.y * 32 + y) * H + blockIdx.x * 32 + x;
  C[0] += s00;
  C[16] += s01;
  C[16 * H] += s10;
  C[16 * H + 16] += s11;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  const size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, sizeof(int) * H * H);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  unsigned *P, *Q;
  cudaMalloc(&P, sizeof(int) * H * PANEL);
  cudaMalloc(&Q, sizeof(int) * H * PANEL);
  cudaMemset(dC, 0, sizeof(int) * H * H);
  for (int k0 = 0; k0 < N; k0 += PANEL) {
    makePanels<<<H * PANEL / 256, 256>>>(dA, dB, P, Q, N, k0);
    update<<<dim3(H / 32, H / 32), dim3(16, 16)>>>(P, Q, dC, H);
  }
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(P);
  cudaFree(Q);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
