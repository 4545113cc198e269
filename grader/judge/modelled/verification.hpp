#pragma once

#include "cpu_device/client/case.hpp"
#include "judge/runtime/model_bench.hpp"

namespace warpgrade::judge {

struct Verification {
  Estimate::Status status = Estimate::Status::open;
  std::string explanation;
  std::vector<Finding> errors;
  std::string staff_flag;

  // When verified: what the timed call did, and the factor that makes its kernels' work add up to the whole.
  Trial trial;
  double correction = 1;
};

// Executes as little of the timed call as it takes to trust its counters.
Verification verify_timed_call(ModelBench& bench, std::uint32_t multiprocessors, std::uint64_t seed);

}  // namespace warpgrade::judge
