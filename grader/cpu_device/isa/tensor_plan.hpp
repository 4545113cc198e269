#pragma once

#include "cpu_device/exec/warp.hpp"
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
  // Where each register is eight chunks that lie one below the other, or their transpose: the first of them.
  std::vector<u8> first_chunks;
};

void bind_matrix_product(Instruction& instruction, TensorPlan& plan);
void bind_matrix_transfer(Instruction& instruction, TensorPlan& plan);

// The general forms of mma, wmma.load and ldmatrix.
void run_matrix_product(Warp& warp, const Op& op);
void run_fragment_load(Warp& warp, const Op& op);
void run_small_matrix_load(Warp& warp, const Op& op);

// The bytes from one line of a fragment in memory to the next.
inline s64 line_pitch_of(const Warp& warp, const Instruction& instruction) {
  const TensorPlan& plan = *instruction.tensor;
  const u32 fragment_arguments = instruction.touch == Touch::write ? plan.registers : 0;
  if (instruction.arguments.size() == 1 + fragment_arguments)
    return s64{plan.chunks_per_line} * instruction.bytes;
  return s64{static_cast<s32>(warp.read(instruction.arguments.back(), 0))} * instruction.form.type().bits / 8;
}

// Each lane holds a part of every fragment, so with one missing a GPU's result is undefined.
void require_whole_warp(Warp& warp, const Op& op);

}  // namespace warpgrade::cpu_device
