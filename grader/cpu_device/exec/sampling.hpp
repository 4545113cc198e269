#pragma once

#include "cpu_device/exec/launch.hpp"

namespace warpgrade::cpu_device {

// Which blocks of a launch run, and in which order. They run in waves, so that the choice depends on the seed
// and on finished work alone.
class BlockOrder {
 public:
  BlockOrder(const Launch& launch, const std::optional<Sampling>& sampling);

  u64 block_at(u64 ordinal) const { return (first_ + static_cast<__uint128_t>(ordinal) * stride_) % blocks_; }
  // Where the next wave ends, after `done` blocks took these instructions. `done` when there is none.
  u64 end_of_wave(u64 done, u64 instructions) const;

 private:
  std::optional<Sampling> sampling_;
  u64 blocks_;
  u64 first_ = 0;
  u64 stride_ = 1;
};

}  // namespace warpgrade::cpu_device
