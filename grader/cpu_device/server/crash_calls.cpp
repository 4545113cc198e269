// Words the death of the program's host code.
#include <fmt/format.h>

#include <csignal>

#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

Finding explain_bad_address(const Context& context, u64 address) {
  if (const Allocation* allocation = context.memory.find(address)) {
    const std::string memory = describe_allocation(*allocation);
    if (allocation->kind != Allocation::pinned && allocation->kind != Allocation::managed) {
      return {.kind = FindingKind::device_pointer_on_host,
              .message = fmt::format("host code used device memory: {}", memory),
              .cure = "Only kernels can follow a device pointer. Use cudaMemcpy or cudaMemset, or a kernel."};
    }
    if (allocation->freed) {
      return {.kind = FindingKind::use_after_free,
              .message = fmt::format("host code used {} after it was freed", memory),
              .cure = "Free the memory after its last use."};
    }
    return {.kind = FindingKind::out_of_bounds,
            .message = fmt::format("host code went outside {}", memory),
            .cure = "Check the index, and that the size was given in bytes."};
  }
  // An address this close to a buffer, or to null, was probably made from it.
  constexpr u64 nearby = 1 << 16;
  if (auto buffer = context.host_buffers.upper_bound(address); buffer != context.host_buffers.begin()) {
    const auto& [start, known] = *--buffer;
    if (address - start < known.bytes + nearby) {
      return {.kind = FindingKind::out_of_bounds,
              .message = fmt::format("host code went past the end of {} ({} bytes)", known.name, known.bytes),
              .cure = "Check the index against the buffer's size."};
    }
  }
  if (address < nearby) {
    return {.message = "host code crashed on a null or invalid pointer",
            .cure = "Check that the pointer was set, and that its allocation succeeded."};
  }
  return {.message = "host code crashed on memory that it does not own (segmentation fault)",
          .cure = "Look for an index past an array's end, a stale pointer, or a large array on the stack."};
}

Finding explain_signal(const Context& context, u64 signal, u64 address, const std::string& exception) {
  if (!exception.empty()) {
    return {.message = fmt::format("host code threw an exception that nothing caught: {}", exception),
            .cure = "Fix what the exception reports."};
  }
  switch (signal) {
    case SIGABRT:
      return {.message = "host code aborted",
              .cure = "Its output says why: a failed assert, or a write past the end of a host array."};
    case SIGFPE: return {.message = "host code divided an integer by zero", .cure = "Check the divisor."};
    case SIGILL:
    case SIGTRAP:
      return {.message = "host code ran into an illegal instruction",
              .cure = "Look for a function that ends without returning its value."};
    default: return explain_bad_address(context, address);
  }
}

// A program that dies of an error that the device returned has no second fault.
void report_death(Context& context, const Exchange& call, Finding finding) {
  finding.host_stack = call.stack();
  context.queue.complete_all();
  if (context.sticky_error == Status::success) context.report(std::move(finding));
  context.lose_context(Status::launch_failure);
}

}  // namespace

void report_signal(Context& context, Exchange& call) {
  report_death(context, call,
               explain_signal(context, call.argument(0), call.argument(1),
                              call.read_text(protocol::longest_exception)));
}

void report_bad_copy(Context& context, Exchange& call) {
  report_death(
      context, call,
      {.kind = FindingKind::out_of_bounds,
       .message = fmt::format("{} {} {} bytes of host memory, more than there are at that pointer",
                              call.function(), call.argument(1) != 0 ? "writes" : "reads", call.argument(0)),
       .cure = "Check the size, and pass the array's pointer itself, not its address (p, not &p)."});
}

}  // namespace warpgrade::cpu_device::calls
