#pragma once

#include "cpu_device/checks/ownership.hpp"
#include "cpu_device/exec/block.hpp"

// The cheap levels of race detection. They only prove the absence of races: when they can't, they restart the
// launch with a closer watch on the region.
namespace warpgrade::cpu_device {

// The lanes of one request that address one region, within its bounds.
struct Access {
  Warp& warp;
  const Op& op;
  Region& region;
  Touch touch;
  u32 bytes;
  Mask lanes = 0;
  Row offsets;
};

// Of an access to shared memory.
inline const SharedVariable& variable_of(const Access& access) {
  return access.warp.block->kernel.shared_variables[access.region.base >> address_map::shared_shift];
}

// Comes before the access itself.
void watch(const Access& access);

// In shared memory a thread's number begins with the epoch, so that a barrier clears nothing.
inline constexpr u32 thread_bits = 10;
inline u32 first_valid_word(const Block& block) { return block.epoch << thread_bits << ownership::use_bits; }

[[noreturn]] void watch_more_closely(Block& block, const SharedRegion& region, Watch level);

// The part of watch() that the vector code has inline, with a `claim` of its own instruction set.
template <class Claimer>
[[gnu::always_inline]] inline void claim_shared_cells(const Access& access, Claimer claim) {
  Block& block = *access.warp.block;
  auto& region = static_cast<SharedRegion&>(access.region);
  region.stored = true;
  if (!claim({region.owners.data(), access.offsets, ~u32{0}, block.kernel.shared_cell_shift, access.bytes,
              access.lanes, access.touch, block.epoch << thread_bits | access.warp.first_thread,
              first_valid_word(block)})) {
    watch_more_closely(block, region, Watch::history);
  }
}

void prepare_watch(SharedRegion& region, Watch level, u32 cell_shift);
void begin_watch(Block& block);
// All of the block's threads have met, or left.
void end_epoch(Block& block);
void complete_copy(const Access& access);

}  // namespace warpgrade::cpu_device
