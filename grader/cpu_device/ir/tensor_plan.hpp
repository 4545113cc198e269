#pragma once

#include <vector>

#include "cpu_device/ir/lanes.hpp"
#include "cpu_device/ir/type.hpp"

namespace warpgrade::cpu_device {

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

inline constexpr u32 chunk_slot = 16;

// What a tensor instruction works out once, when it is decoded.
struct TensorPlan {
  // A product: the fragments, and the first argument of B and of C.
  Fragment a, b, c, d;
  u32 b_argument = 0;
  u32 c_argument = 0;

  // A load or store moves `lines` rows or columns, in chunks that are gathered 16 bytes apart.
  u32 lines = 0;
  u32 chunks_per_line = 0;
  u32 registers = 0;
  u32 piece_bytes = 0;       // Of a register, that lie together in memory.
  std::vector<u16> offsets;  // Among the gathered chunks, by [register][piece][lane].
  // Where each register is eight chunks that lie one below the other, or their transpose: the first of them.
  std::vector<u8> first_chunks;
};

}  // namespace warpgrade::cpu_device
