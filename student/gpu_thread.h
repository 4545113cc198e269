// Task rmm: reduced matrix multiplication.
//
// matA and matB are N x N and row-major. Write the N/2 x N/2 row-major result
//
//   output[r * N/2 + c] = sum over k of (A[2r][k] + A[2r+1][k]) * (B[k][2c] + B[k][2c+1])
//
// - All three pointers are HOST pointers: allocate device memory and copy both ways yourself.
// - N is a power of two, at least 4. Make sure that your grid is not empty at N = 4.
// - The values can be any int. The result must be exact, wrapping at 32 bits.
// - The product must be computed on the device. You may change matA and matB.
// - The function is called many times in one process, with new sizes and new values.
// - It is timed at N = 4096. Kernels and host arithmetic count; allocation and copies do not.
//
// Check your work with: make test TASK=rmm

void gpuThread(int N, int* matA, int* matB, int* output) {
  // TODO: copy the inputs to the device, launch your kernels and copy the result back.
}
