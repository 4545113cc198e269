#pragma once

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

void prepare_watch(SharedRegion& region, Watch level, u32 cell_shift);
void begin_watch(Block& block);
// All of the block's threads have met, or left.
void end_epoch(Block& block);
void complete_copy(const Access& access);

}  // namespace warpgrade::cpu_device
