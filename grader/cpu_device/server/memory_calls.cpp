#include <fmt/format.h>

#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

using protocol::Memory;

Memory memory_of(const Allocation& allocation) {
  if (allocation.kind == Allocation::pinned) return Memory::pinned;
  return allocation.kind == Allocation::managed ? Memory::managed : Memory::device;
}

Allocation* live_allocation(const Context& context, u64 address) {
  Allocation* allocation = context.memory.find(address);
  return allocation != nullptr && !allocation->freed ? allocation : nullptr;
}

bool was_allocated_by_host(const Allocation& allocation) { return !allocation.allocated_at.empty(); }

Allocation& allocation_to_free(const Context& context, u64 address, Memory expected) {
  const auto refuse = [](const char* why) { return Refusal{Status::invalid_value, why}; };
  Allocation* allocation = context.memory.find(address);
  if (allocation == nullptr)
    throw refuse("CUDA did not allocate this memory; it may be ordinary host memory");
  if (allocation->freed) throw refuse("the memory has been freed already");
  if (!was_allocated_by_host(*allocation))
    throw refuse("the pointer is to a __device__ variable, or to memory from malloc() in a kernel");
  if (allocation->address != address) throw refuse("the pointer is not the start of its allocation");
  if ((allocation->kind == Allocation::pinned) != (expected == Memory::pinned)) {
    throw refuse("pinned memory needs cudaFreeHost, and all other memory cudaFree");
  }
  return *allocation;
}

// The buffer stays, so that the case can still be judged.
void report_freed_argument(Context& context, const Exchange& call, const Allocation& allocation) {
  context.report(
      {.kind = FindingKind::input_modified,
       .message = fmt::format("{} frees {}, which belongs to the caller", call.function(), allocation.name),
       .cure = "Free only what you allocated yourself.",
       .host_stack = call.stack()});
}

// Freeing waits for the device, but too late for host code that has read the results already. That is sure
// only when their memory is freed before any other wait.
void advise_on_unawaited_results(Context& context, const Allocation& freed) {
  for (const auto& [ticket, operation] : context.queue.pending()) {
    if (!operation.writes_for_host) continue;
    for (const u64 pointer : operation.pointers) {
      const Allocation* result = context.memory.find(pointer);
      if (result == nullptr || !result->file) continue;
      context.unawaited_results.try_emplace(
          result->address,
          Finding{
              .kind = FindingKind::race,
              .severity = Severity::advice,
              .message = fmt::format("nothing waited for this {} before memory was freed, so host code that "
                                     "read its pinned or managed memory saw old values",
                                     operation.name),
              .cure = "Call cudaDeviceSynchronize() before host code reads the results.",
              .host_stack = operation.stack});
    }
  }
  if (auto advice = context.unawaited_results.extract(freed.address))
    context.report(std::move(advice.mapped()));
}

}  // namespace

void allocate(Context& context, Exchange& call) {
  const u64 bytes = call.argument(0);
  const Memory memory{call.argument(1)};
  if (call.argument(2) == 0) context.captures.forbid_unsafe_call(call.thread());
  if (bytes == 0) return;
  const auto host_visible = memory == Memory::pinned ? Allocation::pinned : Allocation::managed;
  Allocation* allocation =
      context.memory.allocate(bytes, memory == Memory::device ? Allocation::device : host_visible);
  if (allocation == nullptr) {
    throw Refusal{Status::out_of_memory,
                  fmt::format("{} bytes were asked for, and {} are free", bytes,
                              context.memory.capacity() - context.memory.used()),
                  "Check the size for overflow, and free what you no longer need."};
  }
  allocation->allocated_at = call.stack();
  if (allocation->allocated_at.empty()) allocation->allocated_at.push_back(0);
  call.values = {allocation->address};
  call.file = allocation->file.get();
  call.bytes_concerned = bytes;
  if (allocation->file) call.bytes_exchanged += bytes;
}

void release(Context& context, Exchange& call) {
  const u64 address = call.argument(0);
  if (address == 0) return;
  Allocation& allocation = allocation_to_free(context, address, Memory{call.argument(1)});
  if (allocation.handed_out) return report_freed_argument(context, call, allocation);
  call.bytes_concerned = allocation.size;
  if (allocation.file) call.bytes_exchanged += allocation.size;
  const auto free = [&context, address] {
    if (Allocation* live = live_allocation(context, address)) context.memory.release(*live);
  };
  if (call.argument(3) != 0) {
    // A graph that allocates and frees gets the same address each time that it runs, so the memory stays.
    const bool captured = context.captures.of(call.argument(2)) != nullptr;
    if (captured) allocation.allocated_at.clear();
    context.submit(call.argument(2), captured ? Operation{} : Operation{.run = free});
    return;
  }
  context.captures.forbid_unsafe_call(call.thread());
  advise_on_unawaited_results(context, allocation);
  context.queue.complete_all();
  free();
}

void describe_pointer(Context& context, Exchange& call) {
  const Allocation* allocation = live_allocation(context, call.argument(0));
  const bool inside = allocation != nullptr && call.argument(0) - allocation->address < allocation->size;
  call.values = {static_cast<u64>(inside ? memory_of(*allocation) : Memory::ordinary)};
}

void name_buffer(Context& context, Exchange& call) {
  // No task has as many, and the program can make this call too.
  constexpr std::size_t most_host_buffers = 256;
  const u64 address = call.argument(0);
  const u64 bytes = call.argument(1);
  std::string name = call.read_text(protocol::longest_buffer_name);
  if (Allocation* allocation = live_allocation(context, address)) {
    allocation->handed_out = bytes != 0;
    allocation->name = std::move(name);
    if (bytes != 0) context.note_transfer({.bytes = bytes}, address);
  } else if (bytes == 0) {
    context.host_buffers.erase(address);
  } else if (context.host_buffers.size() < most_host_buffers) {
    context.host_buffers[address] = {bytes, std::move(name)};
  }
}

void poison(Context& context, Exchange& call) {
  context.queue.complete_all();
  if (Allocation* allocation = live_allocation(context, call.argument(0))) context.memory.poison(*allocation);
}

void reset(Context& context, Exchange& call) {
  context.queue.complete_all();
  for (Allocation* allocation : context.memory.live()) {
    if (allocation->handed_out && was_allocated_by_host(*allocation)) {
      report_freed_argument(context, call, *allocation);
    } else if (was_allocated_by_host(*allocation) || allocation->kind == Allocation::heap) {
      context.memory.release(*allocation);
    }
  }
  for (Module& module : context.modules) module.initialise_variables();
  context.limits = {};
  for (LoadedKernel& kernel : context.kernels) kernel.most_dynamic_shared_bytes.reset();
  context.queue = {};
  context.events.clear();
  context.captures = {};
  context.graphs.clear();
  context.unawaited_results.clear();
}

}  // namespace warpgrade::cpu_device::calls
