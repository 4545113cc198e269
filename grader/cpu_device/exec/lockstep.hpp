#pragma once

#include "cpu_device/exec/block.hpp"

// Running each instruction for all warps of a block before the next one. That shares out the cost of
// scheduling, and what one warp brings into the processor's cache serves the others.
//
// It must not show. A race ends it, since the race checker then asks for warps in turn. So does any other
// finding: the launch is restarted, with warps in turn from that block on.
namespace warpgrade::cpu_device {

// Whether a kernel, or one of its basic blocks, may run so.
bool allows_lockstep(const Kernel& kernel);
bool ignores_order(const Kernel& kernel, const BasicBlock& basic_block);

// Runs a block that is lined up until its warps part ways, or reach something that depends on their order.
// Gives the warp whose turn it would then be, had they taken turns from `turn` on.
u32 run_in_lockstep(Block& block, u32 turn);

}  // namespace warpgrade::cpu_device
