#include "cpu_device/server/work_queue.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace warpgrade::cpu_device {
namespace {

// A GPU's queue is finite too.
constexpr std::size_t most_pending_operations = 1024;
constexpr u64 most_staged_bytes = 64 << 20;
// More than one, so that a single query does not pass for a wait.
constexpr unsigned queries_until_done = 4;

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

bool WorkQueue::has_non_blocking_stream() const {
  return std::ranges::any_of(streams_, [](const auto& entry) { return !entry.second.blocking; });
}

std::vector<u64> WorkQueue::backlog(const Stream& stream) const {
  const Stream& legacy = streams_.at(default_stream);
  if (!stream.blocking) return {stream.newest};
  if (&stream != &legacy) return {stream.newest, legacy.newest};
  std::vector<u64> tickets = orphans_;
  for (const auto& [handle, other] : streams_) {
    if (other.blocking) tickets.push_back(other.newest);
  }
  return tickets;
}

u64 WorkQueue::enqueue(Stream& stream, Operation operation) {
  std::ranges::copy(backlog(stream), std::back_inserter(operation.prerequisites));
  if (&stream == &streams_[default_stream]) {
    orphans_.clear();
  } else {
    uses_several_streams_ = true;
  }
  stream.newest = tickets_ + 1;
  return add(std::move(operation));
}

u64 WorkQueue::enqueue(Operation operation) {
  uses_several_streams_ = true;
  return add(std::move(operation));
}

u64 WorkQueue::add(Operation operation) {
  std::erase_if(operation.prerequisites, [&](u64 ticket) { return !pending_.contains(ticket); });
  std::ranges::sort(operation.prerequisites);
  staged_bytes_ += operation.staged_bytes;
  const u64 ticket = ++tickets_;
  pending_.emplace(ticket, std::move(operation));
  while (pending_.size() > most_pending_operations || staged_bytes_ > most_staged_bytes) {
    complete(pending_.begin()->first);
  }
  return ticket;
}

bool WorkQueue::query(const std::vector<u64>& tickets) {
  bool has_work = false;
  bool is_due = false;
  for (std::set<u64> wanted(tickets.begin(), tickets.end()); !wanted.empty();) {
    const auto found = pending_.find(wanted.extract(*wanted.rbegin()).value());
    if (found == pending_.end()) continue;
    Operation& operation = found->second;
    wanted.insert(operation.prerequisites.begin(), operation.prerequisites.end());
    if (operation.name.empty()) continue;
    has_work = true;
    is_due |= ++operation.queries >= queries_until_done;
  }
  if (has_work && !is_due) return false;
  for (const u64 ticket : tickets) complete(ticket);
  return true;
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

std::vector<Operation*> WorkQueue::waiting_concurrent() {
  std::vector<Operation*> concurrent;
  if (!uses_several_streams_ || running_.pointers.empty()) return concurrent;
  std::vector<u64> followers{running_ticket_};
  const auto is_follower = [&](u64 ticket) { return std::ranges::binary_search(followers, ticket); };
  const auto same_allocation = [](u64 a, u64 b) { return a >> 32 == b >> 32; };
  for (auto& [ticket, operation] : pending_) {
    if (std::ranges::any_of(operation.prerequisites, is_follower)) {
      followers.push_back(ticket);
    } else if (std::ranges::find_first_of(operation.pointers, running_.pointers, same_allocation) !=
               operation.pointers.end()) {
      concurrent.push_back(&operation);
    }
  }
  return concurrent;
}

}  // namespace warpgrade::cpu_device
