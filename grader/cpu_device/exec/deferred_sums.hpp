#pragma once

#include <map>
#include <vector>

#include "cpu_device/events/attempt_context.hpp"

namespace warpgrade::cpu_device {

// One host thread's atomic additions to global memory, in a kernel that does nothing else with those
// allocations. Integer sums are the same in any order, so blocks need not take turns.
class DeferredSums {
 public:
  // A stand-in for the allocation that starts as zeros. Restarts the launch in order if there can be none.
  Region& for_allocation(AttemptContext& attempt, Region& allocation) {
    return &allocation == latest_allocation_ ? *latest_ : look_up(attempt, allocation);
  }
  void apply();

 private:
  struct Sums {
    Region region;
    std::vector<u32> words;
  };

  Region& look_up(AttemptContext& attempt, Region& allocation);

  std::map<Region*, Sums> sums_;
  Region* latest_allocation_ = nullptr;
  Region* latest_ = nullptr;
};

}  // namespace warpgrade::cpu_device
