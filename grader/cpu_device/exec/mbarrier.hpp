#pragma once

#include "cpu_device/exec/block.hpp"

namespace warpgrade::cpu_device {

// The opaque 64 bits of an mbarrier, which are also the token of an arrival.
struct Mbarrier {
  u64 pending : 21;
  u64 expected : 21;
  u64 phase : 22;

  void arrive(u64 count) {
    pending -= count;
    if (pending != 0) return;
    pending = expected;
    ++phase;
  }
  // `operand` is that of a test_wait.
  bool has_completed(const Form& test, u64 operand) const {
    return ((phase ^ (test.has("parity") ? operand : std::bit_cast<Mbarrier>(operand).phase)) & 1) != 0;
  }
};

// Makes the warp give way at the end of its basic block. After an arrival, that spares it a test that would
// fail.
[[gnu::always_inline]] inline void wait_for_other_warps(Warp& warp) {
  warp.polled = warp.awaits_phase = true;
}

}  // namespace warpgrade::cpu_device
