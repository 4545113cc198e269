#pragma once

#include <span>

#include "cpu_device/ir/instruction.hpp"
#include "cpu_device/jit/graph.hpp"

namespace warpgrade::cpu_device::jit {

// A register's value in a graph.
struct Words {
  NodeId low = 0;
  NodeId high = 0;
  NodeId real =
      0;  // The same as `low`, but perhaps another NaN. Floats use it, so a chain of them needs no tests.
};

// Whether it is arithmetic that lanes/basic_arithmetic.hpp defines, with nothing to guard or to check.
bool can_stage(const Instruction& instruction);
Words stage(Graph& graph, const Instruction& instruction, std::span<const Words> arguments);

// In 64 bits, and so in 32 too.
Words stage_difference(Graph& graph, const Words& a, const Words& b);
Words stage_multiply_add(Graph& graph, const Words& a, const Words& b, const Words& c);

}  // namespace warpgrade::cpu_device::jit
