#pragma once

#include <deque>

#include "cpu_device/exec/observers.hpp"
#include "cpu_device/exec/op.hpp"

namespace warpgrade::cpu_device {

// A basic block, ready to run.
struct BoundBasicBlock : BasicBlock {
  const Op* steps = nullptr;  // Its straight part, with one for each trace.
  const Op* steps_end = nullptr;
  jit::CompiledTrace* loop = nullptr;
  bool ignores_order = false;  // Without a race, nothing in it can tell which warp runs first.
};

// A kernel with its handlers and compiled code, and what its launches have shown.
struct Program {
  explicit Program(const Kernel& code) : kernel(code), rows(code.rows), observers(code) {}

  const Kernel& kernel;
  u32 rows;             // Of a warp, with those that the traces need.
  std::vector<Op> ops;  // One for each instruction.
  std::vector<Op> steps;
  std::vector<BoundBasicBlock> basic_blocks;
  std::deque<jit::CompiledTrace> traces;
  u32 fixed_traces = 0;  // Those whose Placement is kept.

  Observers::PerKernel observers;
  bool allows_lockstep = false;
  bool needs_order = false;  // Its atomic additions could not be deferred.
};

}  // namespace warpgrade::cpu_device
