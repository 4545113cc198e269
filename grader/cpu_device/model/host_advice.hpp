#pragma once

#include <vector>

#include "cpu_device/model/estimate.hpp"

namespace warpgrade::model {

// Time that host code costs. Its place is a stack, which only the toolchain can turn into a line.
struct HostCost {
  double ms = 0;
  std::string message;
  std::string cure;
  std::vector<std::uint64_t> stack;
};

std::vector<HostCost> host_costs(const Gpu& gpu, const Call& call);

}  // namespace warpgrade::model
