#include "cpu_device/server/session.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {

void Session::report(Finding finding) {
  // Advice must never crowd out an error.
  constexpr std::ptrdiff_t most_findings_of_a_kind = 16;
  if (finding.where.line != 0) finding.host_stack.clear();
  const auto same_kind = [&](const Finding& other) {
    return other.kind == finding.kind && other.severity == finding.severity;
  };
  const auto same_place = [&](const Finding& other) {
    return same_kind(other) && other.where == finding.where && other.host_stack == finding.host_stack;
  };
  if (std::ranges::none_of(record.findings, same_place) &&
      std::ranges::count_if(record.findings, same_kind) < most_findings_of_a_kind) {
    record.findings.push_back(std::move(finding));
  }
}

void Session::lose_context(Status status) {
  if (fault == Status::success) fault = status;
  if (fault == Status::launch_timeout) device_status().gave_up = true;
  queue.discard_all();
}

WorkQueue::Stream& Session::stream(u64 handle) {
  if (WorkQueue::Stream* found = queue.stream(handle)) return *found;
  throw Refusal{Status::invalid_handle, "the stream was never created, or has been destroyed"};
}

std::string describe_allocation(const Allocation& allocation) {
  if (allocation.name.empty()) return fmt::format("an allocation of {} bytes", allocation.size);
  return fmt::format("{} ({} bytes)", allocation.name, allocation.size);
}

}  // namespace warpgrade::cpu_device
