#pragma once

#include <map>
#include <string>

#include "cpu_device/client/case.hpp"
#include "cpu_device/model/gpu.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::model {

using Kernels = std::map<std::string, toolchain::KernelResources>;

// One call of a solution. Its launches must have been counted with CaseOptions::count_traffic.
struct Call {
  std::vector<cpu_device::LaunchProfile> launches;
  Kernels kernels;
  double correction = 1;  // What the kernels really do, as a multiple of what their samples suggest.
  double bytes_copied_on_device = 0;
  double bytes_transferred = 0;        // To or from the host, where that counts.
  double bytes_processed_on_host = 0;  // Each is charged one pass through the host's memory.

  toolchain::KernelResources resources_of(const cpu_device::LaunchProfile& launch) const;
};

struct Prediction {
  double ms = 0;
  std::string explanation;
  std::map<std::string, double> terms;  // In milliseconds. Units work side by side, so these don't add up.
};

Prediction predict(const Gpu& gpu, const Call& call);

}  // namespace warpgrade::model
