#pragma once

#include "cpu_device/checks/watch.hpp"
#include "cpu_device/simd/claims.hpp"

// What the vector loads and stores share. They take accesses that stay within one region, and leave anything
// else, and anything that looks like a fault, to the general handlers. So nothing is reported from here.
namespace warpgrade::cpu_device::simd {
namespace {

template <Space space>
[[gnu::always_inline]] inline Region* region_at(Block& block, u32 low, u32 high) {
  if (space == Space::local) return &block.local;
  if (space == Space::global) return block.memory.find(u64{high} << 32);
  const u32 variable = low >> address_map::shared_shift;
  return variable < block.shared_count ? &block.shared[variable] : nullptr;
}

inline Watch watch_of(const Region& region) { return region.watch.load(std::memory_order_relaxed); }

// The region in which all active lanes have `extent` bytes from their address plus `displacement`, aligned
// for the instruction; or null. Idle lanes get an active one's offset.
template <Space space>
[[gnu::always_inline]] inline Region* locate(const Warp& warp, const Op& op, const Row* address, Mask active,
                                             s32 displacement, u32 extent, Vectors& offsets) {
  Block& block = *warp.block;
  const u32 first = __builtin_ctz(active);
  const u32 low = address[0][first] + displacement;
  const u32 high = space == Space::global ? address[1][first] : 0;
  Region* region = region_at<space>(block, low, high);
  if (region == nullptr || region->data == nullptr || region->size < extent || block.counts_traffic)
    return nullptr;

  U furthest{};
  U strays{};
  for_each_part([&](u32 part) {
    U offset = vectors_of(address[0])[part] + (displacement - region->base);
    U upper = space == Space::global ? vectors_of(address[1])[part] ^ high : U{};
    if (active != all_lanes) {
      offset = blend(active >> part * width, offset, splat(low - region->base));
      upper = blend(active >> part * width, upper, U{});
    }
    furthest = larger(furthest, offset);
    strays |= upper | (offset & (op.bytes - 1));
    if (space == Space::local)
      offset += (warp.first_thread + part * width + lane_numbers()) * block.local_stride;
    offsets[part] = offset;
  });
  return (nonzero_lanes(strays) | lanes_at_least(furthest, splat(region->size - extent + 1))) == 0 ? region
                                                                                                   : nullptr;
}

template <Space space>
[[gnu::always_inline]] inline Region* locate(const Warp& warp, const Op& op, s32 displacement, u32 extent,
                                             Vectors& offsets) {
  return locate<space>(warp, op, &warp.operand(op, 0), warp.active, displacement, extent, offsets);
}

// False when the access needs the general handler. A read of a region at Watch::writes is not for here.
template <Space space, Touch touch>
[[gnu::always_inline]] inline bool show_to_checks(Warp& warp, const Op& op, Region& region, u32 bytes,
                                                  Mask lanes, const Vectors& offsets) {
  if (keeps_histories(watch_of(region))) return false;
  Access access{warp, op, region, touch, bytes, lanes};
  for_each_part([&](u32 part) { vectors_of(access.offsets)[part] = offsets[part]; });
  if (space == Space::shared) {
    claim_shared_cells(access, [](const ownership::Claim& claim) { return claim_for<touch>(claim); });
  } else {
    watch(access);
  }
  return true;
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
