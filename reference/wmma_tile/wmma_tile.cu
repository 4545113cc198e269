// One warp multiplies one 16 x 16 x 16 tile.

#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;

constexpr int kSide = 16;

// The layouts of A and B belong to the fragments' types, so they are template arguments.
template <typename LayoutA, typename LayoutB>
__global__ void multiply_add(const half* a, const half* b, const half* c, half* d, layout_t c_layout,
                             layout_t d_layout) {
  fragment<matrix_a, kSide, kSide, kSide, half, LayoutA> a_fragment;
  fragment<matrix_b, kSide, kSide, kSide, half, LayoutB> b_fragment;
  fragment<accumulator, kSide, kSide, kSide, half> sum;

  load_matrix_sync(a_fragment, a, kSide);
  load_matrix_sync(b_fragment, b, kSide);
  load_matrix_sync(sum, c, kSide, c_layout);
  mma_sync(sum, a_fragment, b_fragment, sum);
  store_matrix_sync(d, sum, kSide, d_layout);
}

template <typename LayoutA>
auto kernel_for(layout_t b_layout) {
  return b_layout == mem_row_major ? multiply_add<LayoutA, row_major> : multiply_add<LayoutA, col_major>;
}

void wmma_tile(const half* a, const half* b, const half* c, half* d, layout_t a_layout, layout_t b_layout,
               layout_t c_layout, layout_t d_layout) {
  const auto kernel =
      a_layout == mem_row_major ? kernel_for<row_major>(b_layout) : kernel_for<col_major>(b_layout);
  kernel<<<1, 32>>>(a, b, c, d, c_layout, d_layout);
}
