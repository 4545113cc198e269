#include "cpu_device/server/server.hpp"

#include <fmt/format.h>

#include "common/cpu_time.hpp"
#include "cpu_device/server/dispatch.hpp"
#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {
namespace {

using protocol::Call;

void report_leaks(Context& context) {
  for (const Allocation* allocation : context.memory.live()) {
    if (allocation->handed_out || allocation->allocated_at.empty()) continue;
    context.report({.kind = FindingKind::leak,
                    .severity = Severity::advice,
                    .message = fmt::format("{} bytes allocated here were never freed", allocation->size),
                    .cure = "Free the memory when you are done with it, unless you keep it for later calls.",
                    .host_stack = allocation->allocated_at});
  }
}

}  // namespace

bool Server::serve_call(int program, int interrupt) {
  try {
    Exchange call(program, interrupt);
    context_.log.begin_call();
    const std::int64_t start = thread_cpu_nanoseconds();
    const bool ends = call.call() == Call::finish || call.call() == Call::report_signal ||
                      call.call() == Call::report_bad_copy;
    context_.caller = ends ? nullptr : &call;
    const Status status = answer(context_, call);
    if (call.call() == Call::load_module || call.call() == Call::find_kernel)
      context_.exempt_nanoseconds += thread_cpu_nanoseconds() - start;
    call.reply(status, std::exchange(context_.output, {}));
    context_.log.end_call(call);
    device_status().service_nanoseconds +=
        thread_cpu_nanoseconds() - start - std::exchange(context_.exempt_nanoseconds, 0);
    return true;
  } catch (const ProtocolBroken&) {
    context_.report({.kind = FindingKind::crash,
                     .message = "the program sent the device a message that is not a valid CUDA call",
                     .cure = "Look for host code that writes past the end of an array."});
    context_.lose_context(Status::launch_failure);
  } catch (const ProgramGone&) {
  }
  return false;
}

// Findings from before the first case, such as those of static constructors, count towards it.
void Server::begin_case(const CaseOptions& options) {
  context_.case_options = options;
  context_.case_instructions = 0;
  device_status().progress = 0;
}

HostActivity Server::take_activity() {
  const auto is_from_host_code = [](const Allocation* it) { return !it->allocated_at.empty(); };
  return context_.log.take(std::ranges::count_if(context_.memory.live(), is_from_host_code));
}

CaseRecord Server::finish_case() {
  context_.caller = nullptr;
  catch_device_failures(context_, {}, [&] { context_.queue.complete_all(); });
  context_.record.context_lost = context_.sticky_error != Status::success;
  if (!context_.record.context_lost) report_leaks(context_);
  context_.record.launches = context_.profiles.take();
  return std::exchange(context_.record, {});
}

}  // namespace warpgrade::cpu_device
