#include "cpu_device/server/stream_races.hpp"

#include <fmt/format.h>

namespace warpgrade::cpu_device {
namespace {

// Keeps the work linear in long queues. Beyond it, a race shows only by the result that it spoils.
constexpr std::size_t most_finished_concurrent = 64;

Finding race_between(const Context& context, const FinishedOperation& one, const FinishedOperation& other,
                     u64 address) {
  const auto [first, second] = one.ticket < other.ticket ? std::pair(&one, &other) : std::pair(&other, &one);
  const Allocation& allocation = *context.memory.find(address);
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

StreamRaceCheck::StreamRaceCheck(Context& context) : context_(context) {
  const Operation& running = context.queue.running();
  if (context.case_options.checks &&
      !(running.finished_concurrent.empty() && context.queue.waiting_concurrent().empty())) {
    finished_ = std::make_shared<FinishedOperation>(
        FinishedOperation{context.queue.running_ticket(), running.name, running.stack});
  }
}

void StreamRaceCheck::finish() {
  if (!finished_) return;
  for (const auto& other : context_.queue.running().finished_concurrent) {
    if (const auto address = other->footprint.conflict_with(finished_->footprint)) {
      context_.report(race_between(context_, *other, *finished_, *address));
    }
  }
  for (Operation* other : context_.queue.waiting_concurrent()) {
    if (other->finished_concurrent.size() < most_finished_concurrent)
      other->finished_concurrent.push_back(finished_);
  }
}

}  // namespace warpgrade::cpu_device
