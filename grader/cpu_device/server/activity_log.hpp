#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "cpu_device/client/case.hpp"
#include "cpu_device/server/exchange.hpp"

namespace warpgrade::cpu_device {

// Collects what host code asks of the device, for the model to price.
class ActivityLog {
 public:
  void begin_call() { call_start_ = Clock::now(); }
  void end_call(const Exchange& call);
  // Starts anew. `allocations` are those alive now.
  HostActivity take(std::size_t allocations);

  HostActivity activity;

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t site_of(const Exchange& call);

  std::map<std::pair<std::string, std::vector<std::uint64_t>>, std::size_t> sites_;
  std::optional<std::size_t> previous_site_;
  bool is_preparing_ = false;
  Clock::time_point previous_end_ = Clock::now();
  Clock::time_point call_start_;
  std::int64_t runtime_nanoseconds_ = 0;
  std::size_t allocations_ = 0;
};

}  // namespace warpgrade::cpu_device
