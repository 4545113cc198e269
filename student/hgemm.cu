// Task hgemm: a large matrix product on the tensor cores.
//
// Compute C = A B, where A is M x K, B is K x N and C is M x N, all row-major.
//
// Start with one warp for each 16 x 16 tile of C. The tensor cores will then wait for memory, so give each
// warp several tiles, stage A and B in shared memory, and fetch the next tiles while these are multiplied.
//
// - A, B and C are DEVICE pointers, 256-byte aligned. Leave A and B unchanged.
// - C arrives holding garbage: write every element, and don't add to what is there.
// - M, N and K are multiples of 16, but need not be multiples of your block's tile.
// - The tensor cores must do the product (wmma or mma.sync), and it must accumulate in float.
// - The function is called many times in one process. It may return before its kernels finish.
// - It is timed at M = N = K = 4096. cuBLAS and cuDNN are forbidden.
//
// Check your work with: make test TASK=hgemm

#include <cuda_fp16.h>
#include <mma.h>

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  // TODO: write a kernel above this function, and launch it here.
}
