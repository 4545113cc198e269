#pragma once

#include "cpu_device/client/profile.hpp"
#include "cpu_device/model/cost.hpp"
#include "cpu_device/model/gpu.hpp"

namespace warpgrade::model {

bool is_block_barrier(const cpu_device::InstructionProfile& instruction);
bool is_integer_division(const cpu_device::InstructionProfile& instruction);

// The machine code that ptxas makes of an instruction that touches no memory.
Cost instruction_cost(const Gpu& gpu, const cpu_device::LaunchProfile& launch,
                      const cpu_device::InstructionProfile& instruction);

}  // namespace warpgrade::model
