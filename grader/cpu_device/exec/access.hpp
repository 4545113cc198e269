#pragma once

#include <cstring>

#include "cpu_device/checks/races.hpp"
#include "cpu_device/checks/uninitialized.hpp"
#include "cpu_device/checks/watch.hpp"
#include "cpu_device/counters/traffic.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/isa/numbers.hpp"

namespace warpgrade::cpu_device {

// Up to 8 bytes. With a constant size, each of these is one move.
inline void copy_small(void* to, const void* from, u32 bytes) {
  switch (bytes) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    case 2: std::memcpy(to, from, 2); break;
    default: std::memcpy(to, from, 1);
  }
}

constexpr bool holds_poison_byte(u64 value) { return poison_bits<u64>(value) != 0; }

void store_as(Warp& warp, const Op& op, const Request& request, Touch touch, const LaneBytes& data);

// Takes from `rest` the lanes that address the same region as its first. Those out of bounds are reported
// and left out; there is no access when that leaves none.
std::optional<Access> resolve(Warp& warp, const Op& op, const Request& request, Touch touch, Mask& rest);

// Calls `body(access, lane, bytes)` for each lane with a good address, in lane order, and shows the access to
// the checks and counters. Gives the lanes that were served.
template <class Body>
Mask visit_memory(Warp& warp, const Op& op, const Request& request, Touch touch, Body body) {
  const Block& block = *warp.block;
  if (block.counts_traffic) observe_traffic(warp, op, request);
  Mask served = 0;
  for (Mask rest = request.lanes; rest != 0;) {
    const std::optional<Access> access = resolve(warp, op, request, touch, rest);
    if (!access) continue;
    served |= access->lanes;
    if (block.checks) watch(*access);
    const bool followed = block.follows_order && is_followed(*access);
    for (const u32 lane : Lanes(access->lanes)) {
      std::byte* bytes = access->region.data + access->offsets[lane];
      std::array<std::byte, 16> before;
      if (followed) std::memcpy(before.data(), bytes, before.size());
      body(*access, lane, bytes);
      if (followed) follow(*access, lane, before.data());
    }
  }
  return served;
}

// Replaces each lane's value in memory with `update(access, lane, old)`, in one indivisible step.
template <class Update>
Mask update_memory(Warp& warp, const Op& op, const Request& request, Touch touch, Update update) {
  return visit_memory(warp, op, request, touch, [&](const Access& access, u32 lane, std::byte* bytes) {
    u64 value = 0;
    std::memcpy(&value, bytes, sizeof value);
    const u64 own_bits = low_bits(8 * request.bytes);
    if (touch == Touch::atomic && (value & own_bits) == own_bits) check_initialised(access, lane);
    value = update(access, lane, value & own_bits);
    copy_small(bytes, &value, request.bytes);
    if (holds_poison_byte(value & own_bits)) mark_written(access.region, access.offsets[lane], request.bytes);
  });
}

}  // namespace warpgrade::cpu_device
