#pragma once

#include "harness/protocol.hpp"
#include "judge/execution/cpu_runner.hpp"

namespace warpgrade::judge {

// Follows a call on the CPU device from mark to mark, and gathers its record. The timed part reaches from the
// first start to the last stop, so marks that a submission adds can only lengthen it.
class TimedPart {
 public:
  TimedPart(cpu_device::Device& device, const CpuCall& setup, CallResult& result)
      : device_(device), options_(setup.options), metered_(setup.metered), result_(result) {}

  void mark(harness::Mark mark, const HostTime& time);
  void end_call(const HostTime& time);
  void finish_case();

 private:
  void take_activity(const HostTime& time);

  cpu_device::Device& device_;
  cpu_device::CaseOptions options_;
  bool metered_;
  CallResult& result_;

  HostTime start_;
};

}  // namespace warpgrade::judge
