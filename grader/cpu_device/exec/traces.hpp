#pragma once

#include "cpu_device/exec/block.hpp"

// Runs compiled code where it is sure to meet no fault and nothing that an observer wants to hear of. All
// else is left to the handlers, so no result, count or finding depends on what was compiled.
namespace warpgrade::cpu_device {

void run_trace(Warp& warp, const Op& op);

// Runs a whole warp through a loop but for the last iteration, and gives the number of those that it ran. The
// interpreter then does the last one, which leaves every register as it should be.
u32 run_loop_alone(Warp& warp, u32 basic_block);
// The same for all gathered warps, into their `iterations_ahead`. They take turns at each iteration, so what
// one has brought into the processor's cache serves the others.
void run_loops_together(Block& block);

}  // namespace warpgrade::cpu_device
