#include "cpu_device/exec/sampling.hpp"

#include <numeric>
#include <random>

namespace warpgrade::cpu_device {

BlockOrder::BlockOrder(const Launch& launch, const std::optional<Sampling>& sampling)
    : sampling_(sampling), blocks_(launch.blocks()) {
  // A block may wait for those before it, which must then have run.
  if (!sampling || launch.kernel->waits_for_blocks) return;
  std::mt19937_64 random(sampling->seed);
  first_ = random() % blocks_;
  stride_ = blocks_ / 4 + random() % (blocks_ / 2 + 1);
  while (std::gcd(stride_, blocks_) != 1) ++stride_;
}

u64 BlockOrder::end_of_wave(u64 done, u64 instructions) const {
  if (!sampling_) return blocks_;
  if (done == 0) return std::clamp<u64>(sampling_->blocks, 1, blocks_);
  if (instructions >= sampling_->instructions) return done;
  return std::min(blocks_, done + 1 + (sampling_->instructions - instructions) / (instructions / done + 1));
}

}  // namespace warpgrade::cpu_device
