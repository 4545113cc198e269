// The wmma API as C++ uses it, including code that relies on where a fragment keeps its elements.
#include <cuda_bf16.h>
#include <mma.h>

#include "../support.cuh"

using namespace nvcuda::wmma;

template <int M, int N, int K, class Operand, class LayoutA, class LayoutB, class In, class Sum>
__global__ void product(const In* a, const In* b, Sum* c) {
  __shared__ __align__(32) Sum staged[2][32 * 32];
  const int warp = threadIdx.x / 32;
  fragment<matrix_a, M, N, K, Operand, LayoutA> left;
  fragment<matrix_b, M, N, K, Operand, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> sum;
  c += warp * 1024;
  load_matrix_sync(left, a + warp * 32, 32);
  load_matrix_sync(right, b, 48);
  load_matrix_sync(sum, c, 32, mem_col_major);
  for (int i = 0; i < left.num_elements; ++i) left.x[i] = left.x[i] + left.x[i];
  mma_sync(sum, left, right, sum);
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] += Sum(i + int(threadIdx.x));
  store_matrix_sync(staged[warp], sum, N, mem_row_major);
  __syncwarp();
  for (int i = threadIdx.x % 32; i < M * N; i += 32) c[i] = staged[warp][i];
}

template <int M, int N, int K, class In, class Sum, class LayoutA, class LayoutB, class Operand = In>
void run(const char* name) {
  Array<In> a(2048, 4), b(2049, 5);
  Array<Sum> c(2048, 9);
  product<M, N, K, Operand, LayoutA, LayoutB><<<1, 64>>>(a.get(), b.get(), c.get());
  c.print(name);
}

int main() {
  run<16, 16, 16, half, float, row_major, row_major>("half into float");
  run<16, 16, 16, half, half, col_major, col_major>("half into half");
  run<32, 8, 16, half, float, col_major, row_major>("half, 32x8");
  run<8, 32, 16, __nv_bfloat16, float, row_major, col_major>("bf16, 8x32");
  run<16, 16, 16, signed char, int, col_major, row_major>("int8");
  run<16, 16, 8, float, float, row_major, row_major, precision::tf32>("tf32");
  run<8, 8, 4, double, double, col_major, col_major>("double");
}
