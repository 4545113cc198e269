#pragma once

#include "judge/runtime/model_bench.hpp"

namespace warpgrade::judge {

// What the executed blocks of a trial say about the whole call.
struct Projection {
  bool complete = true;          // Every block ran.
  bool cut_short = false;        // The budget ended a block.
  bool blocks_interact = false;  // Through atomics, fences or volatile memory.
  bool uneven = false;           // Blocks differ much in their work, as when part of the grid is idle.

  double instructions = 0;
  double work = 0;            // As a share of the least that the task needs.
  double bytes_per_work = 0;  // Loaded from global memory.
  double work_error = 0;      // The standard error of `work`, as a share of it.
  double coverage = 0;        // The share of the output that all blocks together would write.
  double coverage_error = 0;

  bool written_by_samples = false;  // No more elements have changed than the sampled blocks stored.
};

Projection project(const Trial& trial, const TrialDemand& demand);

// The share of a trial's instructions that come from lines of code which another trial executed too.
double share_of_code_seen(const Trial& trial, const Trial& other);

}  // namespace warpgrade::judge
