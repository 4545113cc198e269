#pragma once

#include <cstring>

#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/use_conditions.hpp"
#include "cpu_device/isa/numbers.hpp"

namespace warpgrade::cpu_device {

// With a constant size, each of these is one move.
inline void copy_access(void* to, const void* from, u32 bytes) {
  switch (bytes) {
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    case 16: std::memcpy(to, from, 16); break;
    case 2: std::memcpy(to, from, 2); break;
    default: std::memcpy(to, from, 1);
  }
}

constexpr bool holds_poison_byte(u64 value) { return poison_bits<u64>(value) != 0; }

void store_as(Warp& warp, const Op& op, const Request& request, Touch touch, const LaneBytes& data);

// Where an access takes effect.
[[gnu::always_inline]] inline Region& target_of(Block& block, Region& region, Touch touch) {
  const bool deferred = touch == Touch::atomic && region.space == Space::global && block.attempt.defers_sums;
  return deferred ? block.worker.sums.for_allocation(block.attempt, region) : region;
}

// For a faster handler, whose suspects have read a word of all ones. `settled` if nothing is writing to the
// region.
void announce_poison(Warp& warp, const Access& access, Mask suspects, bool settled);

// Remembers an asynchronous copy until its lanes wait for it.
void note_pending_copy(Warp& warp, const Access& destination);

// Takes from `rest` the lanes that address the same region as its first. Those out of bounds are reported
// and left out; there is no access when that leaves none.
std::optional<Access> resolve(Warp& warp, const Op& op, const Request& request, Touch touch, Mask& rest);

// Calls `body(access, lane, target)` for each lane with a good address, in lane order, and announces the
// access. Gives the lanes that were served.
template <class Body>
Mask visit_memory(Warp& warp, const Op& op, const Request& request, Touch touch, Body body) {
  Block& block = *warp.block;
  block.observers.announce(Requested{execution_of(warp, op, request.lanes), request});
  Mask served = 0;
  for (Mask rest = request.lanes; rest != 0;) {
    const std::optional<Access> access = resolve(warp, op, request, touch, rest);
    if (!access) continue;
    served |= access->lanes;
    block.observers.announce(*access);
    if (touch == Touch::async_write) note_pending_copy(warp, *access);
    const bool shows_values = (block.observers.interest_in(*access, access->region, touch) & in_values) != 0;
    Region& target = target_of(block, access->region, touch);
    LaneBytes before;
    LaneBytes after;
    for (const u32 lane : Lanes(access->lanes)) {
      const std::byte* bytes = target.data + access->offsets[lane];
      if (shows_values) copy_access(before[lane].data(), bytes, request.bytes);
      body(*access, lane, target);
      if (shows_values) copy_access(after[lane].data(), bytes, request.bytes);
    }
    if (shows_values)
      block.observers.announce(
          AccessDone{*access, before, after, lanes_that_count(warp, *op.info, access->lanes)});
  }
  return served;
}

// Replaces each lane's value in memory with `update(access, lane, old)`, in one indivisible step.
template <class Update>
Mask update_memory(Warp& warp, const Op& op, const Request& request, Touch touch, Update update) {
  return visit_memory(warp, op, request, touch, [&](const Access& access, u32 lane, Region& target) {
    std::byte* bytes = target.data + access.offsets[lane];
    u64 value = 0;
    copy_access(&value, bytes, std::min(request.bytes, 8U));
    const u64 own_bits = low_bits(8 * request.bytes);
    if (touch == Touch::atomic && value == own_bits && &target == &access.region)
      warp.block->observers.announce(PoisonRead{access, lane});
    value = update(access, lane, value);
    copy_access(bytes, &value, std::min(request.bytes, 8U));
    if (holds_poison_byte(value & own_bits)) mark_written(target, access.offsets[lane], request.bytes);
  });
}

}  // namespace warpgrade::cpu_device
