// Task sgemm_naive: a first matrix product.
//
// Compute C = A B, where A is M x K, B is K x N and C is M x N, all row-major.
//
// Give each thread one element of C. Memory is fastest when the threads of a warp (neighbours in
// threadIdx.x) read neighbouring addresses, so think about which index runs along a row.
//
// - A, B and C are DEVICE pointers, 256-byte aligned. Leave A and B unchanged.
// - C arrives holding garbage: write every element, and don't add to what is there.
// - M, N and K can be anything from 1 up, so they need not be multiples of your block size.
// - The inputs lie in [-1, 1]. Keep full fp32 accuracy: half or tf32 inputs are not enough.
// - The function is called many times in one process. It may return before its kernels finish.
// - It is timed at M = N = K = 2048. cuBLAS and cuDNN are forbidden.
//
// Check your work with: make test TASK=sgemm_naive

#include <cuda_runtime.h>

void sgemm_naive(const float* A, const float* B, float* C, int M, int N, int K) {
  // TODO: write a kernel above this function, and launch it here.
}
