#pragma once

#include "cpu_device/events/observer_list.hpp"

namespace warpgrade::cpu_device {

// Finds threads that don't all take part in a barrier or a warp-wide instruction.
class DivergenceChecker : public Observer {
 public:
  DivergenceChecker(PerWorker& /*worker*/, BlockContext& block) : block_(block) {}

  void on(const BarrierArrival& arrival);
  void on(const BarrierRelease& release) {
    if (block_.live_threads < block_.launch.threads()) check_for_exited_threads(release);
  }
  void on(const LanesMissing& present);
  void on(const MasksGiven& event);

 private:
  void check_for_exited_threads(const BarrierRelease& release);

  BlockContext& block_;
};

// No thread of the block can go on.
[[noreturn]] void report_deadlock(BlockContext& block, const Waiter& waiter);

}  // namespace warpgrade::cpu_device
