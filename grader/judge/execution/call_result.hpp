#pragma once

#include <set>
#include <span>
#include "cpu_device/client/case.hpp"
#include "judge/values/oracle.hpp"

namespace warpgrade::judge {

// The times of one call on a GPU, in milliseconds.
struct Sample {
  // What the program claims.
  double reported = 0;
  double transfers =
      0;  // The part of `reported` that went on allocation and transfers, or lay outside the timed part.
  double probe = 0;  // What the GPU took to answer a trivial command just before.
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
  Arrays written;                 // The same of a program.
  // Where the marks of a timed part lie among the record's launches.
  std::optional<std::size_t> first_timed_launch;
  std::optional<std::size_t> end_of_timed_launches;
  std::set<std::string> staff_files;  // As findings name them.
  std::string printed;
  Sample sample;
  // Of a metered call's timed part, on the CPU device.
  HostTime host_time;
  cpu_device::HostActivity activity;

  std::vector<cpu_device::LaunchProfile> timed_launches() const {
    const std::span launches = std::span(record.launches)
                                   .first(end_of_timed_launches.value_or(record.launches.size()))
                                   .subspan(first_timed_launch.value_or(0));
    return {launches.begin(), launches.end()};
  }
};

}  // namespace warpgrade::judge
