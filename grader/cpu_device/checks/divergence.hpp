#pragma once

#include "cpu_device/exec/block.hpp"

namespace warpgrade::cpu_device {

// Lanes that wait at a barrier or a warp-wide instruction.
struct Waiting {
  Warp& warp;
  const Op& op;
  Mask lanes;
};

void report_different_barriers(const Waiting& first, const Waiting& second);
void report_barrier_after_exit(Block& block, const Op& barrier);
void report_partial_warp(const Waiting& waiting);
[[noreturn]] void report_deadlock(const Waiting& waiting);

}  // namespace warpgrade::cpu_device
