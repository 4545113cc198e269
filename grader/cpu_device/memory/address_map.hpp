#pragma once

#include <cstdint>

#include "cpu_device/ir/type.hpp"

// Every allocation and shared variable lies far from all others, so an address names the one that it was
// derived from, even when it is out of bounds. A host process maps none of these addresses by itself.
namespace warpgrade::cpu_device::address_map {

// The upper 32 bits of an address: a slot that holds one allocation, or a window on another space.
inline constexpr std::uint32_t first_slot = 0x0100;
inline constexpr std::uint32_t slot_count = 20'011;  // A prime, so that any stride visits every slot.
inline constexpr std::uint32_t shared_window = 0x5100;
inline constexpr std::uint32_t local_window = 0x5101;
inline constexpr std::uint32_t param_window = 0x5102;

// The lower 32 bits of a first byte. No more aligned than on a GPU, and with room for negative indices.
inline constexpr std::uint32_t device_base = 0x1000'0200;
inline constexpr std::uint32_t host_visible_base = 0x1000'0000;
inline constexpr std::uint32_t frame_base = 0x1'0000;  // Of local memory and of the parameters.
inline constexpr std::uint64_t largest_allocation = 0xE000'0000;

inline constexpr std::uint32_t shared_shift = 20;
constexpr std::uint32_t shared_base(std::uint32_t variable) { return (variable << shared_shift) + 0x4'0000; }

constexpr bool is_slot(std::uint64_t upper) { return upper - first_slot < slot_count; }

constexpr Space space_of(std::uint32_t upper) {
  if (upper == shared_window) return Space::shared;
  if (upper == local_window) return Space::local;
  return upper == param_window ? Space::param : Space::global;
}

}  // namespace warpgrade::cpu_device::address_map
