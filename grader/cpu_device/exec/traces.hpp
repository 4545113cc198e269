#pragma once

#include "cpu_device/exec/block.hpp"

// Runs compiled code where it is sure to meet no fault and nothing that an observer wants to hear of. All
// else is left to the handlers, so no result, count or finding depends on what was compiled.
namespace warpgrade::cpu_device {

// For a trace without loads, one with them, and one whose addresses are the same each time that a warp gets
// there.
void run_plain_trace(Warp& warp, const Op& op);
void run_loading_trace(Warp& warp, const Op& op);
void run_fixed_trace(Warp& warp, const Op& op);
// The first and the last of those for a block in lockstep.
void run_plain_traces(Block& block, const Op& op);
void run_fixed_traces(Block& block, const Op& op);

// Runs whole warps at the top of a loop, in lockstep, through the iterations that are sure to be followed by
// another. The handlers then do the last one, which leaves every register as it should be.
void skip_iterations(std::span<Warp> warps, u32 basic_block);

}  // namespace warpgrade::cpu_device
