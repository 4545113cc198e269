#include "cpu_device/server/stream_races.hpp"

#include <fmt/format.h>

namespace warpgrade::cpu_device {
namespace {

// Keeps the work linear in long queues. Beyond it, a race shows only by the result that it spoils.
constexpr std::size_t most_finished_rivals = 64;

Finding race_between(const Session& session, const Trace& one, const Trace& other, u64 address) {
  const auto [first, second] = one.ticket < other.ticket ? std::pair(&one, &other) : std::pair(&other, &one);
  const Allocation& allocation = *session.memory.find(address);
  return {.kind = FindingKind::race,
          .message = fmt::format(
              "race on byte {} of {}: this {} does not wait for the earlier {}, which is in "
              "another stream",
              address - allocation.address, describe_allocation(allocation), second->name, first->name),
          .cure =
              "Put both in one stream, order them with cudaEventRecord and cudaStreamWaitEvent, or give each "
              "stream a buffer of its own.",
          .host_stack = second->stack,
          .place = {allocation.address, allocation.size, static_cast<s64>(address - allocation.address)}};
}

}  // namespace

StreamRaceCheck::StreamRaceCheck(Session& session) : session_(session) {
  const Operation& running = session.queue.running();
  if (session.case_options.checks &&
      !(running.finished_rivals.empty() && session.queue.waiting_rivals().empty())) {
    trace_ = std::make_shared<Trace>(Trace{session.queue.running_ticket(), running.name, running.stack});
  }
}

void StreamRaceCheck::finish() {
  if (!trace_) return;
  for (const auto& rival : session_.queue.running().finished_rivals) {
    if (const auto address = rival->footprint.conflict_with(trace_->footprint)) {
      session_.report(race_between(session_, *rival, *trace_, *address));
    }
  }
  for (Operation* rival : session_.queue.waiting_rivals()) {
    if (rival->finished_rivals.size() < most_finished_rivals) rival->finished_rivals.push_back(trace_);
  }
}

}  // namespace warpgrade::cpu_device
