#include "cpu_device/exec/sampling.hpp"

#include <algorithm>

namespace warpgrade::cpu_device {

// A block may wait for those before it, which must then have run; or, if all fit on the device, for any
// other.
BlockOrder::BlockOrder(const Launch& launch, const LaunchEnvironment& environment)
    : sampling_(environment.choice.sampling),
      seed_(environment.choice.seed),
      blocks_(launch.blocks()),
      blocks_with_traffic_(
          environment.options.count_traffic ? std::min(blocks_, environment.choice.blocks_with_traffic) : 0),
      shuffled_(sampling_ && !launch.kernel->waits_for_blocks),
      needs_all_blocks_(launch.kernel->waits_for_blocks &&
                        blocks_ <= launch.most_resident_blocks(environment.target)) {}

u64 BlockOrder::block_at(u64 ordinal) const {
  if (!shuffled_) return ordinal;
  // Each step permutes the numbers below a power of two. Those past the grid take another turn.
  const u32 bits = std::bit_width(blocks_ - 1);
  const u64 mask = (u64{1} << bits) - 1;
  do {
    for (int round = 0; round < 4; ++round) {
      ordinal = (ordinal + std::rotr(seed_, 16 * round)) * 0xBF58476D1CE4E5B9 & mask;
      ordinal ^= ordinal >> (bits / 2 + 1);
    }
  } while (ordinal >= blocks_);
  return ordinal;
}

u64 BlockOrder::end_of_wave(u64 done, u64 instructions) {
  if (!sampling_) return blocks_;
  if (sampling_->blocks == 0) return 0;
  if (needs_all_blocks_) return blocks_;
  if (done == 0) return 1;

  const u64 per_block = instructions / done + 1;
  const u64 for_minimums = std::max(sampling_->blocks, sampling_->instructions / per_block);
  const u64 wanted = std::min(for_minimums, sampling_->enough / per_block);
  // Waves grow by steps, as the first blocks may have been idle ones.
  constexpr u64 growth = 8;
  if (done < wanted) return std::min({wanted, blocks_, growth * done});
  if (blocks_ > sampling_->completion_allowance / per_block) return done;
  blocks_with_traffic_ = std::min(blocks_with_traffic_, done);
  return blocks_;
}

bool BlockOrder::counts_traffic(u64 ordinal) const {
  if (sampling_ || blocks_with_traffic_ == 0) return ordinal < blocks_with_traffic_;
  // The first block is busy even in a grid that is far too large. The others are one from each equal part.
  if (ordinal == 0) return true;
  const u64 length = blocks_ / blocks_with_traffic_;
  const u64 draw = (seed_ + ordinal / length) * 0xBF58476D1CE4E5B9;
  return ordinal % length == (draw ^ draw >> 31) % length;
}

}  // namespace warpgrade::cpu_device
