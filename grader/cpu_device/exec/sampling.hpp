#pragma once

#include "cpu_device/events/launch.hpp"

namespace warpgrade::cpu_device {

// Which blocks of a launch run, in which order, and which have their traffic counted. A sample runs in waves,
// so that the choice depends on the seed and on finished work alone.
class BlockOrder {
 public:
  BlockOrder(const Launch& launch, const LaunchEnvironment& environment);

  u64 block_at(u64 ordinal) const;
  // Where the next wave ends, after `done` blocks took these instructions. `done` when there is none.
  u64 end_of_wave(u64 done, u64 instructions);
  // Counting makes a block several times slower.
  bool counts_traffic(u64 ordinal) const;

 private:
  std::optional<Sampling> sampling_;
  u64 seed_;
  u64 blocks_;
  u64 blocks_with_traffic_;
  bool shuffled_;
  bool needs_all_blocks_;
};

}  // namespace warpgrade::cpu_device
