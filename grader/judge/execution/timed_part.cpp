#include "judge/execution/timed_part.hpp"

#include <algorithm>

namespace warpgrade::judge {
namespace {

void move_to_end(auto& all, auto& more) { std::ranges::move(more, std::back_inserter(all)); }

void add_record(cpu_device::CaseRecord& all, cpu_device::CaseRecord more) {
  move_to_end(all.findings, more.findings);
  move_to_end(all.launches, more.launches);
  move_to_end(all.transfers, more.transfers);
  move_to_end(all.launch_requests, more.launch_requests);
  all.context_lost = more.context_lost;
}

void add_activity(cpu_device::HostActivity& all, cpu_device::HostActivity more) {
  move_to_end(all.sites, more.sites);
  all.bytes_copied_on_device += more.bytes_copied_on_device;
  all.pageable_bytes_transferred += more.pageable_bytes_transferred;
  all.pinned_bytes_transferred += more.pinned_bytes_transferred;
  all.bytes_exchanged += more.bytes_exchanged;
  all.claimed_runtime_seconds += more.claimed_runtime_seconds;
  all.requested_sleep_seconds += more.requested_sleep_seconds;
  all.keeps_memory |= more.keeps_memory;
}

}  // namespace

void TimedPart::mark(harness::Mark mark, const HostTime& time) {
  if (mark == harness::Mark::start && result_.first_timed_launch) return;
  cpu_device::CaseRecord part = device_.finish_case();
  std::erase_if(part.findings, [](const Finding& it) { return it.kind == FindingKind::leak; });
  for (const auto& launch : part.launches)
    options_.instruction_budget -= std::min(options_.instruction_budget, launch.all_blocks);
  add_record(result_.record, std::move(part));
  device_.begin_case(options_);
  take_activity(time);
  result_.end_of_timed_launches = result_.record.launches.size();
  if (mark != harness::Mark::start) return;

  start_ = time;
  result_.activity = {};
  result_.first_timed_launch = result_.record.launches.size();
  result_.end_of_timed_launches.reset();
}

void TimedPart::end_call(const HostTime& time) {
  if (!result_.end_of_timed_launches) take_activity(time);
}

void TimedPart::finish_case() { add_record(result_.record, device_.finish_case()); }

void TimedPart::take_activity(const HostTime& time) {
  if (metered_) add_activity(result_.activity, device_.take_activity());
  result_.host_time = {time.computing_seconds - start_.computing_seconds,
                       time.sleeping_seconds - start_.sleeping_seconds};
}

}  // namespace warpgrade::judge
