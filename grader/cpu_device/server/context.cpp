#include "cpu_device/server/context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {

void Context::report(Finding finding) {
  // Advice must never crowd out an error.
  constexpr std::ptrdiff_t most_findings_of_a_kind = 16;
  if (finding.where.line != 0) finding.host_stack.clear();
  if (const Allocation* allocation = memory.find(finding.place.allocation);
      allocation != nullptr && allocation->name.empty())
    finding.allocation_stack = allocation->allocated_at;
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

void Context::lose_context(Status status) {
  if (sticky_error == Status::success) sticky_error = status;
  if (sticky_error == Status::launch_timeout) device_status().gave_up = true;
  queue.discard_all();
}

WorkQueue::Stream& Context::stream(u64 handle) {
  if (WorkQueue::Stream* found = queue.stream(handle)) return *found;
  throw Refusal{Status::invalid_handle, "the stream was never created, or has been destroyed"};
}

LoadedKernel& Context::kernel(u64 id) {
  if (id >= kernels.size()) throw ProtocolBroken{};
  return kernels[id];
}

void Context::note_transfer(Transfer transfer, u64 address) {
  const Allocation* allocation = memory.find(address);
  if (allocation == nullptr || record.transfers.size() == most_transfers) return;
  if (transfer.argument.empty()) {
    transfer.argument = allocation->handed_out ? allocation->name : "";
    transfer.first = address - allocation->address;
  }
  transfer.allocation = allocation->address;
  transfer.allocation_bytes = allocation->size;
  if (!allocation->handed_out) transfer.allocation_stack = allocation->allocated_at;
  record.transfers.push_back(std::move(transfer));
}

u64 Context::new_handle() {
  // A loop that leaks them must not exhaust the device's memory.
  constexpr std::size_t most_handles = 1 << 20;
  if (events.size() + queue.stream_count() + graphs.size() >= most_handles)
    throw Refusal{Status::out_of_memory, "a million streams, events and graphs exist already"};
  return newest_handle += 16;
}

u64 Context::submit(u64 handle, Operation operation) {
  // A capture that never ends must not exhaust the device's memory.
  constexpr std::size_t most_nodes = 1 << 18;
  if (handle <= WorkQueue::legacy_stream) captures.forbid_default_stream(queue);
  const std::shared_ptr<Capture> capture = captures.to_extend(handle);
  if (!capture) return queue.enqueue(stream(handle), std::move(operation));
  if (capture->graph.size() == most_nodes)
    throw Unsupported(fmt::format("graphs of over {} nodes", most_nodes));
  operation.prerequisites = std::exchange(capture->last_nodes[handle], {capture->graph.size()});
  capture->graph.push_back(std::move(operation));
  return 0;
}

void Context::wait_for(u64 ticket) {
  unawaited_results.clear();
  queue.complete(ticket);
}

std::string describe_allocation(const Allocation& allocation) {
  if (allocation.name.empty()) return fmt::format("an allocation of {} bytes", allocation.size);
  return fmt::format("{} ({} bytes)", allocation.name, allocation.size);
}

}  // namespace warpgrade::cpu_device
