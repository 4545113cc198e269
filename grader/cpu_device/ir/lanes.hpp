#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace warpgrade::cpu_device {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

inline constexpr u32 warp_size = 32;
using Mask = u32;  // One bit per lane.
inline constexpr Mask all_lanes = ~Mask{0};

// Portable code has no instruction for it, and most warps are whole.
[[gnu::always_inline]] inline u32 count_lanes(Mask lanes) {
  if (lanes == all_lanes) [[likely]]
    return warp_size;
  lanes -= lanes >> 1 & 0x5555'5555;
  lanes = (lanes & 0x3333'3333) + (lanes >> 2 & 0x3333'3333);
  return ((lanes + (lanes >> 4)) & 0x0F0F'0F0F) * 0x0101'0101 >> 24;
}

// A 32-bit register across a warp. A 64-bit one is two rows, low words first. A true predicate is all ones.
struct alignas(64) Row : std::array<u32, warp_size> {};

using Addresses = std::array<u64, warp_size>;

// The set bits of a mask, for range-based loops.
class Lanes {
 public:
  explicit Lanes(Mask mask) : mask_(mask) {}
  Lanes begin() const { return *this; }
  static Lanes end() { return Lanes(0); }
  u32 operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const Lanes&) const = default;

 private:
  Mask mask_;
};

}  // namespace warpgrade::cpu_device
