#pragma once

#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device {

// The handler for a call of vprintf or __assertfail; null for any other name. The call's first argument is
// the local address of the caller's frame, in which Instruction::call places arguments and results.
Handler library_function(std::string_view name);

}  // namespace warpgrade::cpu_device
