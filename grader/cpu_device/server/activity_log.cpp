#include "cpu_device/server/activity_log.hpp"

#include <utility>

namespace warpgrade::cpu_device {
namespace {

// The runtime goes straight on from these steps, so no host code of the program's follows them.
bool prepares_first_use(protocol::Call call) {
  using enum protocol::Call;
  return call == load_module || call == find_kernel || call == list_parameters;
}

}  // namespace

std::size_t ActivityLog::site_of(const Exchange& call) {
  // Past the first limit calls are told apart by their function alone, and past the second not at all.
  constexpr std::size_t most_places = 256;
  constexpr std::size_t most_sites = 512;
  std::pair key(call.function(), call.stack());
  if (sites_.size() >= most_places && !sites_.contains(key)) key.second.clear();
  if (sites_.size() >= most_sites && !sites_.contains(key)) key.first.clear();
  const auto [known, added] = sites_.try_emplace(key, activity.sites.size());
  if (added) activity.sites.push_back({.function = key.first, .stack = key.second});
  return known->second;
}

void ActivityLog::end_call(const Exchange& call) {
  const std::size_t index = site_of(call);
  ApiCalls& site = activity.sites[index];
  site.calls += call.call() == protocol::Call::check_copy ? 0 : 1;  // The copy itself follows.
  site.bytes += call.bytes_concerned;
  activity.bytes_exchanged += call.bytes_exchanged;
  const std::int64_t before = std::exchange(runtime_nanoseconds_, call.runtime_nanoseconds());
  const double in_runtime = 1e-9 * (static_cast<double>(runtime_nanoseconds_) - static_cast<double>(before));
  activity.claimed_runtime_seconds += in_runtime;

  const bool continues = std::exchange(is_preparing_, prepares_first_use(call.call()));
  const double gap = continues ? 0 : std::chrono::duration<double>(call_start_ - previous_end_).count();
  site.seconds_before += gap;
  if (previous_site_) activity.sites[*previous_site_].seconds_after += gap;
  previous_site_ = index;
  previous_end_ = Clock::now();
}

HostActivity ActivityLog::take(std::size_t allocations) {
  activity.keeps_memory = allocations > std::exchange(allocations_, allocations);
  sites_.clear();
  previous_site_.reset();
  is_preparing_ = false;
  previous_end_ = Clock::now();
  return std::exchange(activity, {});
}

}  // namespace warpgrade::cpu_device
