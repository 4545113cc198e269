#pragma once

#include <atomic>
#include <cstddef>
#include <string>

#include "cpu_device/ir/lanes.hpp"
#include "cpu_device/ir/type.hpp"

namespace warpgrade::cpu_device {

inline constexpr int poison_byte = 0xFF;
// Vector loads may read this far past a region's end.
inline constexpr std::size_t region_padding = 128;

// Not zero if a byte of the word looks like poison. It takes scalars or vectors of `Bits`.
template <class Bits = u32, class Word>
[[gnu::always_inline]] constexpr Word poison_bits(Word word) {
  constexpr Bits ones = ~Bits{0} / 0xFF;
  return (~word - ones) & word & ones << 7;
}

// Bytes that a kernel can address: an allocation, a shared variable, local memory or the parameters.
struct Region {
  std::byte* data = nullptr;
  u32 base = 0;  // The low word of the first byte's address.
  u32 size = 0;
  Space space = Space::global;

  // Fresh memory holds poison, so only a value that looks like poison can be uninitialised. A bit per byte
  // tells that it was written on purpose. Null when every byte was.
  u8* written = nullptr;
  // No word below this offset is uninitialised. Whatever clears `written` resets it.
  std::atomic<u32> defined_bytes = 0;
  std::string name;
};

// Looks further than `defined_bytes`, and moves that on. No other thread may be writing to the region.
bool find_defined_below(Region& region, u32 end);
// Whether loads of whole words below `end` are sure to get no uninitialised value.
[[gnu::always_inline]] inline bool is_defined_below(Region& region, u32 end) {
  return end <= region.defined_bytes.load(std::memory_order_relaxed) || find_defined_below(region, end);
}

void mark_written(Region& region, u64 offset, u64 bytes);
// For 8 or 16 bytes that are aligned to their size, and so have their marks to themselves. `written` must be
// set.
[[gnu::always_inline]] inline void mark_aligned(Region& region, u32 offset, u32 bytes) {
  __builtin_memset(region.written + offset / 8, 0xFF, bytes / 8);
}
bool any_written(const Region& region, u64 offset, u64 bytes);

}  // namespace warpgrade::cpu_device
