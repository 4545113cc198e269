#pragma once

#include <span>

#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device {

// The meaning of an instruction that each thread computes alone.
struct ScalarRule {
  std::string_view name;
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

// One step of an f64 matrix product, in the form's rounding.
double fused_multiply_add(const Form& form, double a, double b, double c);

// The value that an atomic operation leaves in memory.
u64 atomic_result(const Form& form, Space space, u64 old, u64 operand, u64 second_operand);

}  // namespace warpgrade::cpu_device
