#pragma once

#include "cpu_device/client/case.hpp"
#include "judge/values/oracle.hpp"

namespace warpgrade::judge {

// The times of one call on a GPU, in milliseconds.
struct Sample {
  // What the program claims.
  double reported = 0;
  double transfers = 0;  // The part of `reported` that went on allocation and transfers.
  double probe = 0;      // What the GPU took to answer a trivial command just before.
  // By the judge's clock.
  double call = 0;
  double cycle = 0;  // The call with the steps before and after it, for which others are kept off the GPU.
};

// What host code took of its own accord. Waiting for a core, or for the device, is no part of it.
struct HostTime {
  double computing_seconds = 0;  // Processor time, over all of its threads and children.
  double sleeping_seconds = 0;
};

struct CallResult {
  bool returned = false;
  cpu_device::CaseRecord record;  // Holds the findings on either device.
  Outputs outputs;                // If it returned; valid until the next call.
  std::string printed;
  Sample sample;
  // Of a metered call on the CPU device.
  HostTime host_time;
  cpu_device::HostActivity activity;
};

}  // namespace warpgrade::judge
