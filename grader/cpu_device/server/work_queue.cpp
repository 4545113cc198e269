#include "cpu_device/server/work_queue.hpp"

#include <algorithm>
#include <utility>

namespace warpgrade::cpu_device {
namespace {

// A GPU's queue is finite too.
constexpr std::size_t most_pending_operations = 1024;
constexpr u64 most_staged_bytes = 64 << 20;
constexpr u64 legacy_stream = 1;  // Another name for the default one.

}  // namespace

void WorkQueue::destroy_stream(u64 handle) {
  const Stream destroyed = streams_.extract(handle).mapped();
  std::erase_if(orphans_, [&](u64 ticket) { return !pending_.contains(ticket); });
  if (destroyed.blocking) orphans_.push_back(destroyed.newest);
}

WorkQueue::Stream* WorkQueue::stream(u64 handle) {
  const auto found = streams_.find(handle == legacy_stream ? default_stream : handle);
  return found != streams_.end() ? &found->second : nullptr;
}

u64 WorkQueue::enqueue(Stream& stream, Operation operation) {
  std::vector<u64>& before = operation.prerequisites;
  before.push_back(stream.newest);
  const bool is_default = &stream == &streams_[default_stream];
  uses_several_streams_ |= !is_default;
  if (is_default) {
    for (const auto& [handle, other] : streams_) {
      if (other.blocking) before.push_back(other.newest);
    }
    for (const u64 orphan : std::exchange(orphans_, {})) before.push_back(orphan);
  } else if (stream.blocking) {
    before.push_back(streams_[default_stream].newest);
  }
  std::erase_if(before, [&](u64 ticket) { return !pending_.contains(ticket); });
  std::ranges::sort(before);

  staged_bytes_ += operation.staged_bytes;
  stream.newest = ++tickets_;
  pending_.emplace(tickets_, std::move(operation));
  while (pending_.size() > most_pending_operations || staged_bytes_ > most_staged_bytes) {
    complete(pending_.begin()->first);
  }
  return tickets_;
}

void WorkQueue::complete(u64 ticket) {
  for (std::vector<u64> wanted{ticket}; !wanted.empty();) {
    const auto found = pending_.find(wanted.back());
    if (found == pending_.end()) {
      wanted.pop_back();
      continue;
    }
    const std::size_t depth = wanted.size();
    for (const u64 before : found->second.prerequisites) {
      if (pending_.contains(before)) wanted.push_back(before);
    }
    if (wanted.size() > depth) continue;
    running_ticket_ = found->first;
    running_ = std::move(pending_.extract(found).mapped());
    staged_bytes_ -= running_.staged_bytes;
    if (const auto run = std::exchange(running_.run, {})) run();
  }
}

void WorkQueue::complete_all() {
  while (!pending_.empty()) complete(pending_.rbegin()->first);
}

void WorkQueue::discard_all() {
  pending_.clear();
  staged_bytes_ = 0;
}

std::vector<Operation*> WorkQueue::waiting_rivals() {
  std::vector<Operation*> rivals;
  if (!uses_several_streams_ || running_.pointers.empty()) return rivals;
  std::vector<u64> followers{running_ticket_};
  const auto is_follower = [&](u64 ticket) { return std::ranges::binary_search(followers, ticket); };
  const auto same_allocation = [](u64 a, u64 b) { return a >> 32 == b >> 32; };
  for (auto& [ticket, operation] : pending_) {
    if (std::ranges::any_of(operation.prerequisites, is_follower)) {
      followers.push_back(ticket);
    } else if (std::ranges::find_first_of(operation.pointers, running_.pointers, same_allocation) !=
               operation.pointers.end()) {
      rivals.push_back(&operation);
    }
  }
  return rivals;
}

}  // namespace warpgrade::cpu_device
