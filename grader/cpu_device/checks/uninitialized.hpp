#pragma once

#include "cpu_device/checks/watch.hpp"

namespace warpgrade::cpu_device {

// For a lane that is about to get a value that looks like poison.
void check_initialised(const Access& access, u32 lane);
// A shuffle from a lane that takes no part in it has no defined value either.
void report_absent_lane(Warp& warp, const Op& op, u32 lane, u32 source);

// A variable that was never given a value is a register that is read before it is written. Copying it is
// harmless, and the compiler does so itself; computing with it is not.
bool may_compute_with_unset_variable(const Instruction& instruction);
void run_watching_variables(Warp& warp, const Op& op);

}  // namespace warpgrade::cpu_device
