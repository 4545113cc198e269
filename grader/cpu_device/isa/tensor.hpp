#pragma once

#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device {

// For wmma, mma, ldmatrix and movmatrix. The form, space, offset and the operands (flattened, an address
// first) are given; this sets `run`, `tensor`, `touch` and `bytes` (of one access by a lane), or throws
// Unsupported. The handler runs with all live lanes converged.
void bind_tensor_instruction(Instruction& instruction);

}  // namespace warpgrade::cpu_device
