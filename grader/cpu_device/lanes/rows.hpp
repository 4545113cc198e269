// The host processor's vectors: the choice of instruction set, operations on a register's 32 lanes, and the
// arithmetic that the vector handlers and the JIT share. Each has a portable form.
// May use: ir.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "cpu_device/ir/lanes.hpp"
#include "cpu_device/lanes/instruction_set.hpp"

// Questions about a whole row, for code that is compiled only once.
namespace warpgrade::cpu_device {

// How the words of a row, as addresses, lie: all in one place, or in some way within each of the processor's
// vectors.
enum class Pattern : u8 { uniform, equal, consecutive, scattered };

struct RowSummary {
  u32 lowest;
  u32 highest;
  u32 bits;  // Its lowest one is the lowest in which some lane differs from the first.
  Pattern pattern;
  // The bits of a vector's number in the row that its words may depend on. In a block that is narrower than a
  // warp, some vectors hold the same x or the same y.
  u8 varying_parts;
};

struct RowOperations {
  Mask (*lanes_within)(const Row& offsets, u32 begin, u32 size);
  bool (*is_uniform)(const Row& row);
  // Whether all lanes of `count` rows, `stride` rows apart, hold the same word.
  bool (*are_uniform)(const Row* first, std::size_t stride, std::size_t count);
  RowSummary (*summarise)(const Row& row);
  // The lanes whose address agrees with `other` in these bits.
  Mask (*lanes_sharing)(const Addresses& addresses, u64 other, u64 bits);
  // Gives the lanes whose `bytes` are aligned and within the region.
  Mask (*find_offsets)(const Addresses& addresses, u32 base, u32 size, u32 bytes, Row& offsets);
};

WARPGRADE_VECTOR_TABLE(RowOperations, row_operations)

extern const RowOperations on_rows;  // For this processor.

// Every branch asks this, so it is not worth a call.
inline Mask true_lanes(const Row& predicate) {
  Mask zeros = 0;
#ifdef __SSE2__
  const auto* fours = reinterpret_cast<const __m128i*>(&predicate);
#pragma GCC unroll 2
  for (u32 first = 0; first < warp_size; first += 16, fours += 4) {
    const __m128i bytes =
        _mm_packs_epi16(_mm_packs_epi32(fours[0], fours[1]), _mm_packs_epi32(fours[2], fours[3]));
    zeros |= static_cast<Mask>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()))) << first;
  }
#else
  for (u32 lane = 0; lane < warp_size; ++lane) zeros |= static_cast<Mask>(predicate[lane] == 0) << lane;
#endif
  return ~zeros;
}

}  // namespace warpgrade::cpu_device
