#pragma once

#include "cpu_device/model/cost.hpp"
#include "cpu_device/model/gpu.hpp"
#include "cpu_device/model/vocabulary.hpp"

namespace warpgrade::model {

bool is_block_barrier(const InstructionProfile& instruction);
bool is_integer_division(const InstructionProfile& instruction);

// The machine code that ptxas makes of an instruction that touches no memory.
// All that an instruction's threads computed, with two operations for a multiply-add.
struct Arithmetic {
  Unit unit = Unit::issue;
  double operations = 0;
  double peak_per_cycle = 0;  // Of one multiprocessor.
};
Arithmetic arithmetic_of(const Gpu& gpu, const InstructionProfile& instruction);

Cost instruction_cost(const Gpu& gpu, const LaunchProfile& launch, const InstructionProfile& instruction);

}  // namespace warpgrade::model
