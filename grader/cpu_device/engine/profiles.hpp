#pragma once

#include <map>
#include <tuple>

#include "cpu_device/exec/attempt.hpp"

namespace warpgrade::cpu_device {

// Collects the launches of one case.
class Profiles {
 public:
  BlockChoice choice_for(const Launch& launch, const CaseOptions& options);
  void add(const Launch& launch, const LaunchResult& result, const DeviceMemory& memory);
  std::vector<LaunchProfile> take();

 private:
  struct Entry {
    const Kernel* kernel;
    LaunchProfile profile;
    LaunchCounters counters;
    u64 instructions = 0;
  };

  Entry& entry_for(const Launch& launch);

  std::vector<Entry> entries_;
  std::map<std::tuple<const Kernel*, Dim3, Dim3, u32, u64>, std::size_t> index_;
  u64 launches_ = 0;
  u64 instructions_of_full_launches_ = 0;
};

}  // namespace warpgrade::cpu_device
