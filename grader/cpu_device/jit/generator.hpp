#pragma once

#include <span>

#include "cpu_device/jit/code.hpp"
#include "cpu_device/jit/graph.hpp"
#include "cpu_device/lanes/instruction_set.hpp"

namespace warpgrade::cpu_device::jit {

// Code that evaluates the graph for each vector of a warp's lanes, and stores its outputs. AddressStream i
// has the row `stream_rows[i]`; with `steps`, the code ends by moving the streams on. Empty for the portable
// set.
Code generate(const Graph& graph, InstructionSet set, std::span<const u32> stream_rows = {},
              bool steps = false);

}  // namespace warpgrade::cpu_device::jit
