#pragma once

#include "cpu_device/exec/launch.hpp"

namespace warpgrade::cpu_device {

// Which blocks of a launch run, and in which order. They run in waves, so that the choice depends on the seed
// and on finished work alone.
class BlockOrder {
 public:
  BlockOrder(const Launch& launch, const LaunchEnvironment& environment);

  u64 block_at(u64 ordinal) const;
  // Where the next wave ends, after `done` blocks took these instructions. `done` when there is none.
  u64 end_of_wave(u64 done, u64 instructions) const;
  // The instructions after which a worker gives up on that many blocks.
  u64 patience_for(u64 blocks) const;

 private:
  std::optional<Sampling> sampling_;
  u64 blocks_;
  bool shuffled_;
  bool inseparable_;
};

}  // namespace warpgrade::cpu_device
