#pragma once

#include <map>
#include <tuple>

#include "cpu_device/exec/launch.hpp"

namespace warpgrade::cpu_device {

// Collects the launches of one case.
class Profiles {
 public:
  void add(const Launch& launch, const Tally& tally);
  std::vector<LaunchProfile> take();

 private:
  struct Entry {
    const Kernel* kernel;
    LaunchProfile profile;
    Tally tally;
  };
  std::vector<Entry> entries_;
  std::map<std::tuple<const Kernel*, Dim3, Dim3, u32, u64>, std::size_t> index_;
};

}  // namespace warpgrade::cpu_device
