// What PTX instructions mean, apart from how they are run: which forms each has, what one thread computes,
// and how a matrix fragment is spread over a warp.
// May use: ir, memory.
#pragma once

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

// Checks the form and operands of an instruction that is no jump, and works out what follows from them: the
// size of its accesses, and the plan of a tensor instruction. Throws Unsupported.
void complete_instruction(Instruction& instruction);

// The part of that for Family::tensor.
void complete_tensor_instruction(Instruction& instruction);

inline void require_form(bool condition) {
  if (!condition) throw Unsupported("this form");
}

}  // namespace warpgrade::cpu_device
