#pragma once

#include "cpu_device/isa/fragment.hpp"

namespace warpgrade::cpu_device {

// What a tensor instruction works out once, when it is decoded.
struct TensorPlan {
  // A product: the fragments, and the first argument of B and of C.
  Fragment a, b, c, d;
  u32 b_argument = 0;
  u32 c_argument = 0;

  // A load or store moves `lines` rows or columns, in chunks that are gathered 16 bytes apart.
  u32 lines = 0;
  u32 chunks_per_line = 0;
  u32 registers = 0;
  u32 piece_bytes = 0;       // Of a register, that lie together in memory.
  std::vector<u16> offsets;  // Among the gathered chunks, by [register][piece][lane].
};

void bind_matrix_product(Instruction& instruction, TensorPlan& plan);
void bind_matrix_transfer(Instruction& instruction, TensorPlan& plan);

// Each lane holds a part of every fragment, so with one missing a GPU's result is undefined.
void require_whole_warp(Warp& warp, const Op& op);

}  // namespace warpgrade::cpu_device
