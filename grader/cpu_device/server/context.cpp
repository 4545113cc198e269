#include "cpu_device/server/context.hpp"

#include <fmt/format.h>

#include "common/cpu_time.hpp"
#include "cpu_device/server/dispatch.hpp"
#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {
namespace {

using protocol::Call;

void report_leaks(Session& session) {
  for (const Allocation* allocation : session.memory.live()) {
    if (allocation->handed_out || allocation->allocated_at.empty()) continue;
    session.report({.kind = FindingKind::leak,
                    .severity = Severity::advice,
                    .message = fmt::format("{} bytes allocated here were never freed", allocation->size),
                    .cure = "Free the memory when you are done with it, unless you keep it for later calls.",
                    .host_stack = allocation->allocated_at});
  }
}

}  // namespace

struct Context::State : Session {
  using Session::Session;
};

Context::Context(const DeviceOptions& options) : state_(std::make_unique<State>(options)) {}
Context::~Context() = default;

bool Context::serve_call(int program, int interrupt) {
  try {
    Exchange call(program, interrupt);
    state_->log.begin_call();
    const std::int64_t start = thread_cpu_nanoseconds();
    const bool ends = call.call() == Call::finish || call.call() == Call::report_signal ||
                      call.call() == Call::report_bad_copy;
    state_->caller = ends ? nullptr : &call;
    const Status status = answer(*state_, call);
    if (call.call() == Call::load_module || call.call() == Call::find_kernel)
      state_->excused_nanoseconds += thread_cpu_nanoseconds() - start;
    call.reply(status, std::exchange(state_->output, {}));
    state_->log.end_call(call);
    device_status().service_nanoseconds +=
        thread_cpu_nanoseconds() - start - std::exchange(state_->excused_nanoseconds, 0);
    return true;
  } catch (const ProtocolBroken&) {
    state_->report({.kind = FindingKind::crash,
                    .message = "the program sent the device something that is no CUDA call",
                    .cure = "Look for host code that writes past the end of an array."});
    state_->lose_context(Status::launch_failure);
  } catch (const ProgramGone&) {
  }
  return false;
}

// Findings from before the first case, such as those of static constructors, count towards it.
void Context::begin_case(const CaseOptions& options) {
  state_->case_options = options;
  state_->case_instructions = 0;
  device_status().progress = 0;
}

HostActivity Context::take_activity() {
  const auto is_the_hosts = [](const Allocation* it) { return !it->allocated_at.empty(); };
  return state_->log.take(std::ranges::count_if(state_->memory.live(), is_the_hosts));
}

CaseRecord Context::finish_case() {
  state_->caller = nullptr;
  blaming_ourselves(*state_, {}, [&] { state_->queue.complete_all(); });
  state_->record.context_lost = state_->fault != Status::success;
  if (!state_->record.context_lost) report_leaks(*state_);
  state_->record.launches = state_->profiles.take();
  return std::exchange(state_->record, {});
}

}  // namespace warpgrade::cpu_device
