#pragma once

#include <functional>

#include "cpu_device/client/device.hpp"
#include "judge/context/deadline.hpp"
#include "judge/execution/call_result.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::judge {

// Takes a program's own time during one step, from outside. The kernel counts its processor time. Its sleep
// is found by looking often: it is asleep when neither it nor the device could run.
class HostClock {
 public:
  // `device` is null on a GPU. Unless the clock is `exact` it misses the first tenth of a second, and in
  // return costs a short step nothing.
  HostClock(const sandbox::Process& program, const cpu_device::Device* device, bool exact);

  std::chrono::microseconds time_between_looks() const;
  // `has_replied` tells a program that waits for the judge from one that sleeps.
  void look(const std::function<bool()>& has_replied);
  // Whether the program's time, or the device's on its copies and other calls, is past the limit.
  bool is_past(double seconds) const;
  // Once the step is over, or while the program waits for the judge.
  HostTime finish();

  double device_seconds() const { return device_.now - device_.start; }
  // For how long nothing has run or slept, as when someone has stopped the program.
  double seconds_stalled() const { return stalled_seconds_; }

 private:
  struct Reading {
    double start = 0;
    double now = 0;
  };

  bool is_asleep() const;
  void read_processor_times();
  void let_program_settle() const;

  const sandbox::Process& process_;
  const cpu_device::Device* cpu_device_;
  bool exact_;
  bool has_read_ = false;
  bool was_asleep_ = false;
  Clock::time_point last_look_ = Clock::now();
  double seconds_watched_ = 0;
  double watched_at_reading_ = 0;
  double sleeping_seconds_ = 0;
  double stalled_seconds_ = 0;
  Reading program_;
  Reading device_;
  Reading service_;
};

}  // namespace warpgrade::judge
