#pragma once

#include <optional>
#include <span>

#include "cpu_device/jit/code.hpp"
#include "cpu_device/jit/graph.hpp"
#include "cpu_device/lanes/instruction_set.hpp"

namespace warpgrade::cpu_device::jit {

struct StreamUse {
  std::span<const u32> rows;  // Of each AddressStream.
  bool steps = false;         // The code ends by moving the streams on.
};

// Code that evaluates the graph for each vector of a warp's lanes, and stores its outputs. It is a
// Code::Function with `streams`, and a Code::OnWarps without. Empty for the portable set.
Code generate(const Graph& graph, InstructionSet set, const std::optional<StreamUse>& streams = {});

}  // namespace warpgrade::cpu_device::jit
