#pragma once

#include <span>

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

struct ScalarResult {
  ScalarResult(u64 first, u64 second = 0)
      : first(first), second(second) {}  // NOLINT(google-explicit-constructor)
  u64 first;
  u64 second;
};
// Bits of an argument above its type's width are garbage.
using ScalarArguments = std::array<u64, 5>;
using ScalarFunction = ScalarResult (*)(const Form&, const ScalarArguments&);

// The meaning of an instruction that each thread computes alone.
struct ScalarRule {
  Opcode opcode;
  u32 arguments;
  Modifiers allowed;
  ScalarFunction function;
};

std::span<const ScalarRule> integer_rules();
std::span<const ScalarRule> float_rules();
std::span<const ScalarRule> video_rules();
// Moves, conversions, comparisons and selections, which take either kind of type.
std::span<const ScalarRule> conversion_rules();
std::span<const ScalarRule> comparison_rules();

// Null when no rule takes its form and operands.
ScalarFunction scalar_function_of(const Instruction& instruction);

// One step of an f64 matrix product, in the form's rounding.
double fused_multiply_add(const Form& form, double a, double b, double c);

// The value that an atomic operation leaves in memory.
u64 atomic_result(const Form& form, Space space, u64 old, u64 operand, u64 second_operand);

}  // namespace warpgrade::cpu_device
