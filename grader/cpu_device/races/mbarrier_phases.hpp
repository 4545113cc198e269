#pragma once

#include <array>

#include "cpu_device/events/events.hpp"

namespace warpgrade::cpu_device {

// Tells when an mbarrier is used just like __syncthreads(): all threads of the block arrive, and none touches
// shared memory again before it has seen the phase complete. Such a phase ends an epoch.
class MbarrierPhases {
 public:
  enum Outcome : u8 { under_way, like_barrier, unlike_barrier };

  Outcome arrive(const MbarrierArrival& arrival) {
    if (is_waiting(arrival) || (arrived_threads_ != 0 && arrival.barrier != collecting_) ||
        !arrival.instruction.form.is(Opcode::mbarrier_arrive))
      return unlike_barrier;
    collecting_ = arrival.barrier;
    waiting_[arrival.warp()] |= arrival.lanes;
    arrived_threads_ += count_lanes(arrival.lanes);
    if (!arrival.completes_phase) return under_way;
    if (std::exchange(arrived_threads_, 0) != arrival.block.launch.threads()) return unlike_barrier;
    completed_ = arrival.barrier;
    may_pass_ = waiting_;
    return like_barrier;
  }

  void pass(const MbarrierPassed& test) {
    const Mask lanes = test.barrier == completed_ ? test.lanes & may_pass_[test.warp()] : 0;
    waiting_[test.warp()] &= ~lanes;
    may_pass_[test.warp()] &= ~lanes;
  }

  // Whether some of the lanes have arrived and not passed.
  [[gnu::always_inline]] bool is_waiting(const Execution& where) const {
    return (waiting_[where.warp()] & where.lanes) != 0;
  }

 private:
  std::array<Mask, 32> waiting_{};  // By warp.
  std::array<Mask, 32> may_pass_{};
  const std::byte* collecting_ = nullptr;
  const std::byte* completed_ = nullptr;
  u32 arrived_threads_ = 0;
};

}  // namespace warpgrade::cpu_device
