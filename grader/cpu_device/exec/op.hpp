#pragma once

#include "cpu_device/isa/scalar.hpp"
#include "cpu_device/jit/compiler.hpp"

namespace warpgrade::cpu_device {

class Block;
struct Warp;
struct Op;
using Handler = void (*)(Warp&, const Op&);
// For all warps of a block in lockstep.
using BlockHandler = void (*)(Block&, const Op&);

// What the inner loop needs of an instruction, or of a trace that begins with it.
struct Op {
  Handler run = nullptr;
  // Results, then arguments. For Family::memory: the address, then each 32-bit word of data.
  std::array<u32, 5> places{};  // In bytes from a warp's first row.
  s32 offset = 0;
  u32 bytes = 0;
  u32 index = 0;
  u32 site = 0;  // Counts the instructions that may read global memory, or the fixed traces.
  const Instruction* info = nullptr;
  Handler inner = nullptr;  // For `run` to call, where that only applies a guard or a check.
  ScalarFunction scalar = nullptr;
  jit::CompiledTrace* trace = nullptr;
  BlockHandler run_all = nullptr;  // Does what `run` would for each warp, but faster.
};

// With the handler that takes any operands, and reports all faults.
Op general_op(const Instruction& instruction);
// Puts the instruction's guard, or its check of unset variables, in front of the handler.
void wrap_handler(Op& op);

}  // namespace warpgrade::cpu_device
