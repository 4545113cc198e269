// One warp multiplies one fp64 8 x 8 x 4 tile.

#include <mma.h>

using namespace nvcuda::wmma;

constexpr int kM = 8;
constexpr int kN = 8;
constexpr int kK = 4;

template <typename Layout>
__global__ void multiply_add(const double* a, const double* b, const double* c, double* d, layout_t layout) {
  fragment<matrix_a, kM, kN, kK, double, Layout> a_fragment;
  fragment<matrix_b, kM, kN, kK, double, Layout> b_fragment;
  fragment<accumulator, kM, kN, kK, double> sum;

  // The leading dimension is the length of a row if the matrix is row-major, and of a column if not.
  const bool by_rows = layout == mem_row_major;
  load_matrix_sync(sum, c, by_rows ? kN : kM, layout);
  load_matrix_sync(a_fragment, a, by_rows ? kK : kM);
  load_matrix_sync(b_fragment, b, by_rows ? kN : kK);
  mma_sync(sum, a_fragment, b_fragment, sum);
  store_matrix_sync(d, sum, by_rows ? kN : kM, layout);
}

void dmma_tile(const double* a, const double* b, const double* c, double* d, layout_t layout) {
  if (layout == mem_row_major) {
    multiply_add<row_major><<<1, 32>>>(a, b, c, d, layout);
  } else {
    multiply_add<col_major><<<1, 32>>>(a, b, c, d, layout);
  }
}
