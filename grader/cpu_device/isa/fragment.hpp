#pragma once

#include <vector>

#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device {

enum class Matrix : u8 { a, b, accumulator };

// wmma repeats the registers of a half A or B until there are this many.
inline constexpr u32 padded_half_registers = 8;

// How a matrix is spread over a warp's registers.
struct Fragment {
  Type element;
  u32 rows = 0;
  u32 columns = 0;
  u32 registers = 0;     // Per lane, without the copies that pad wmma's half fragments.
  u32 per_register = 1;  // Elements.
  // Indexed by [register][element][lane]: the element's place in the row-major matrix.
  std::vector<u16> places;
};

// Throws Unsupported for a shape that the hardware lacks. The four products of mma.m8n8k4 on halves lie
// one below the other.
Fragment fragment_of(const Form& form, Matrix matrix, Type element);

// Products in one instruction.
u32 products_of(const Form& form);

}  // namespace warpgrade::cpu_device
