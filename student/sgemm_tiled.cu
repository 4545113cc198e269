// Task sgemm_tiled: a matrix product that reuses its operands through shared memory.
//
// Compute C = A B, where A is M x K, B is K x N and C is M x N, all row-major.
//
// Let each block load a tile of A and a tile of B into __shared__ arrays, multiply them there, and move on
// along K. Ask yourself where the block has to wait at a __syncthreads(), and what the last tile holds.
//
// - The operands must be reused through shared memory. This is judged on what your kernel executes.
// - A, B and C are DEVICE pointers, 256-byte aligned. Leave A and B unchanged.
// - C arrives holding garbage: write every element, and don't add to what is there.
// - M, N and K can be anything from 1 up, so they need not be multiples of your block size.
// - The inputs lie in [-1, 1]. Keep full fp32 accuracy: half or tf32 inputs are not enough.
// - The function is called many times in one process. It may return before its kernels finish.
// - It is timed at M = N = K = 2048. cuBLAS and cuDNN are forbidden.
//
// Check your work with: make test TASK=sgemm_tiled

#include <cuda_runtime.h>

void sgemm_tiled(const float* A, const float* B, float* C, int M, int N, int K) {
  // TODO: write a kernel above this function, and launch it here.
}
