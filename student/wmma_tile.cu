// Task wmma_tile: one tile on the tensor cores.
//
// Compute D = A B + C, where all four matrices are 16 x 16.
//
// One warp does it all: declare wmma::fragment objects, then call load_matrix_sync, mma_sync and
// store_matrix_sync. The layouts of A and B are part of a fragment's type; those of C and D are arguments.
//
// - Each matrix has its own layout, mem_row_major or mem_col_major. All 16 combinations are tested.
// - a, b, c and d are DEVICE pointers, 256-byte aligned. Leave a, b and c unchanged.
// - d arrives holding garbage: write every element.
// - The tensor cores must do the product. You may accumulate in half or in float.
// - The function is called many times in one process. It may return before its kernel finishes.
//
// Check your work with: make test TASK=wmma_tile

#include <cuda_fp16.h>
#include <mma.h>

using nvcuda::wmma::layout_t;

void wmma_tile(const half* a, const half* b, const half* c, half* d, layout_t a_layout, layout_t b_layout,
               layout_t c_layout, layout_t d_layout) {
  // TODO: write a kernel above this function, and launch it here.
}
