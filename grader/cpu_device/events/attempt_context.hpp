#pragma once

#include <atomic>
#include <mutex>

#include "cpu_device/events/launch.hpp"

namespace warpgrade::cpu_device {

// Thrown to leave a block that can't or need not go on.
struct BlockAborted {};

// What the host threads share in one try at running a launch: what is run, and whether it is worth going on.
class AttemptContext {
 public:
  AttemptContext(const Launch& launch, const LaunchEnvironment& environment, bool defers_sums)
      : launch(launch), environment(environment), defers_sums(defers_sums) {}

  // Lets this block finish, and no later one.
  void record_fault(u64 ordinal, Fault fault) {
    const std::scoped_lock lock(fault_mutex_);
    if (is_cancelled(ordinal)) return;
    fault_ = fault;
    first_cancelled_ = ordinal + 1;
  }
  // Has the launch undone and run again. The caller has seen to it that the next attempt differs.
  [[noreturn]] void restart() {
    restarts_ = true;
    stop();
    throw BlockAborted{};
  }
  // The same, with each atomic taking effect at once.
  [[noreturn]] void restart_in_order() {
    needs_order_ = true;
    restart();
  }
  // The same, with no lockstep in this block or a later one.
  [[noreturn]] void restart_with_turns_from(u64 ordinal) {
    {
      const std::scoped_lock lock(fault_mutex_);
      turns_from_ = std::min(turns_from_, ordinal);
    }
    restart();
  }
  bool is_cancelled(u64 ordinal) const { return ordinal >= first_cancelled_.load(std::memory_order_relaxed); }

  const Launch& launch;
  const LaunchEnvironment& environment;
  // Atomic additions to global memory are summed apart by each host thread, and applied at the end. Nothing
  // else may touch those allocations.
  const bool defers_sums;

 protected:
  void stop() {
    const std::scoped_lock lock(fault_mutex_);
    first_cancelled_ = 0;
  }

  std::atomic<u64> first_cancelled_ = ~u64{0};
  std::atomic<bool> restarts_ = false;
  std::atomic<bool> needs_order_ = false;
  Fault fault_ = Fault::none;
  u64 turns_from_ = ~u64{0};

 private:
  std::mutex fault_mutex_;
};

}  // namespace warpgrade::cpu_device
