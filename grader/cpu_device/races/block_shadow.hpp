#pragma once

#include <unordered_map>

#include "cpu_device/races/packed_log.hpp"
#include "cpu_device/races/shadow_cell.hpp"

namespace warpgrade::cpu_device {

// The histories of the cells of global memory that one running block has used.
class BlockShadow {
 public:
  // Valid until the next call.
  ShadowCell& at(u64 allocation_address, u32 cell) {
    const u64 group = allocation_address + cell / warp_size;
    if (group != latest_group_) {
      const auto [entry, is_new] = groups_.try_emplace(group);
      if (is_new) entry->second = histories_.add_zeros(warp_size);
      latest_group_ = group;
      latest_first_ = entry->second;
    }
    return histories_.place_of(latest_first_ + cell % warp_size);
  }

  void clear() {
    if (!groups_.empty()) *this = {};
  }

 private:
  std::unordered_map<u64, u32> groups_;  // Where each 32 neighbouring cells start among the histories.
  PackedLog<ShadowCell> histories_;
  u64 latest_group_ = 0;
  u32 latest_first_ = 0;
};

}  // namespace warpgrade::cpu_device
