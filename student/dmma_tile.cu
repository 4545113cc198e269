// Task dmma_tile: one fp64 tile on the tensor cores.
//
// Compute D = A B + C, where A is 8 x 4, B is 4 x 8, and C and D are 8 x 8.
//
// One warp does it all, with wmma fragments of shape 8, 8, 4 or with mma.sync in inline PTX. The matrices
// are packed, so the leading dimensions of A and B depend on the layout.
//
// - All four matrices have the given layout, mem_row_major or mem_col_major.
// - a, b, c and d are DEVICE pointers, 256-byte aligned. Leave a, b and c unchanged.
// - d arrives holding garbage: write every element.
// - The fp64 m8n8k4 tensor operation must do the product.
// - The function is called many times in one process. It may return before its kernel finishes.
//
// Check your work with: make test TASK=dmma_tile

#include <mma.h>

using nvcuda::wmma::layout_t;

void dmma_tile(const double* a, const double* b, const double* c, double* d, layout_t layout) {
  // TODO: write a kernel above this function, and launch it here.
}
