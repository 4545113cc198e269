#pragma once

#include <vector>

#include "cpu_device/ir/form.hpp"
#include "cpu_device/ir/tensor_plan.hpp"

namespace warpgrade::cpu_device {

enum class Matrix : u8 { a, b, accumulator };

// wmma repeats the registers of a half A or B until there are this many.
inline constexpr u32 padded_half_registers = 8;

// Throws Unsupported for a shape that the hardware lacks. The four products of mma.m8n8k4 on halves lie
// one below the other.
Fragment fragment_of(const Form& form, Matrix matrix, Type element);

// Products in one instruction.
u32 products_of(const Form& form);

}  // namespace warpgrade::cpu_device
