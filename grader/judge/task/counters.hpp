#pragma once

#include "cpu_device/client/profile.hpp"
#include "judge/task/expression.hpp"

namespace warpgrade::judge {

// What a rule may measure, summed over one call's launches.
inline Scalars counters_of(const std::vector<cpu_device::LaunchProfile>& launches) {
  using cpu_device::Work;
  static const std::pair<const char*, std::uint64_t Work::*> members[] = {
      {"multiply_adds", &Work::multiply_adds},
      {"tensor_multiply_adds", &Work::tensor_multiply_adds},
      {"multiply_adds_from_shared", &Work::multiply_adds_from_shared},
      {"global_bytes_loaded", &Work::global_bytes_loaded},
      {"global_bytes_stored", &Work::global_bytes_stored},
      {"shared_bytes_loaded", &Work::shared_bytes_loaded},
      {"shared_bytes_stored", &Work::shared_bytes_stored}};
  Scalars counters{{"launches", 0}};
  for (const auto& launch : launches) counters["launches"] += static_cast<double>(launch.launches);
  for (const auto& [name, member] : members) {
    double& total = counters[name];
    for (const auto& launch : launches) total += static_cast<double>(launch.work.*member);
  }
  return counters;
}

}  // namespace warpgrade::judge
