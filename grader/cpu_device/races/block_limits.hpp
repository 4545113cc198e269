#pragma once

#include <unordered_map>

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

// Times that only rise, at numbered places of any number of blocks. The lanes of a warp mostly reach a fence
// one tick after the other, and then share one entry.
class BlockLimits {
 public:
  u32 at(u32 block, u32 place) const {
    const u32 lane = place % warp_size;
    for (auto [entry, end] = runs_.equal_range(key_of(block, place)); entry != end; ++entry) {
      if ((entry->second.lanes >> lane & 1) != 0) return entry->second.first + lane;
    }
    return 0;
  }

  void raise(u32 block, u32 place, u32 limit) {
    if (limit <= at(block, place)) return;
    const u32 lane = place % warp_size;
    Run* chosen = nullptr;
    for (auto [entry, end] = runs_.equal_range(key_of(block, place)); entry != end; ++entry) {
      Run& run = entry->second;
      run.lanes &= ~(Mask{1} << lane);
      if (run.first + lane == limit || (run.lanes == 0 && chosen == nullptr)) chosen = &run;
    }
    if (chosen == nullptr) chosen = &runs_.emplace(key_of(block, place), Run{})->second;
    *chosen = {limit - lane, chosen->lanes | Mask{1} << lane};
  }

 private:
  struct Run {
    u32 first = 0;  // Lane i has this time plus i.
    Mask lanes = 0;
  };

  static u64 key_of(u32 block, u32 place) { return u64{block} << 32 | place / warp_size; }

  std::unordered_multimap<u64, Run> runs_;
};

}  // namespace warpgrade::cpu_device
