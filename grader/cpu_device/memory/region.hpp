#pragma once

#include <atomic>
#include <cstddef>
#include <string>

#include "cpu_device/isa/instruction.hpp"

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

// How closely a launch follows the accesses to a region. Each level is left, and the launch run again,
// only when it can't rule out a race.
enum class Watch : u8 {
  untouched,
  writes,   // Reads are not recorded one by one.
  owners,   // Each cell knows the one thread that used it.
  blocks,   // Global memory: each cell knows the one block that used it, and that block keeps its history.
  history,  // Each cell knows its accesses, and is held to the synchronisation between them.
};

constexpr bool keeps_histories(Watch watch) { return watch >= Watch::blocks; }

// Bytes that a kernel can address: an allocation, a shared variable, local memory or the parameters.
struct Region {
  std::byte* data = nullptr;
  u32 base = 0;  // The low word of the first byte's address.
  u32 size = 0;
  Space space = Space::global;
  std::atomic<Watch> watch = Watch::writes;
  // Fresh memory holds poison, so only a value that looks like poison can be uninitialised. A bit per byte
  // tells that it was written on purpose. Null when every byte was.
  u8* written = nullptr;
  std::string name;
};

void mark_written(Region& region, u64 offset, u64 bytes);
bool any_written(const Region& region, u64 offset, u64 bytes);

}  // namespace warpgrade::cpu_device
