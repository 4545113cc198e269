#include "cpu_device/server/context.hpp"

#include <fmt/core.h>

#include <system_error>

#include "common/cpu_time.hpp"
#include "common/grader_error.hpp"
#include "cpu_device/runtime/error_text.hpp"
#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {
namespace {

using protocol::Call;

void dispatch(Session& session, Exchange& call) {
  switch (call.call()) {
    case Call::describe_device: return calls::describe_device(session, call);
    case Call::report_signal: return calls::report_signal(session, call);
    case Call::report_bad_copy: return calls::report_bad_copy(session, call);
    default:
      if (session.fault != Status::success) return;
  }
  switch (call.call()) {
    case Call::refuse: throw Refusal{static_cast<Status>(call.argument(0)), call.read_text(200)};
    case Call::note:
      call.bytes_concerned = call.argument(0);
      session.log.activity.requested_sleep_seconds += 1e-9 * static_cast<double>(call.argument(1));
      return;
    case Call::reset: return calls::reset(session, call);
    case Call::allocate: return calls::allocate(session, call);
    case Call::release: return calls::release(session, call);
    case Call::describe_pointer: return calls::describe_pointer(session, call);
    case Call::name_buffer: return calls::name_buffer(session, call);
    case Call::poison: return calls::poison(session, call);
    case Call::check_copy: return calls::check_copy(session, call);
    case Call::copy: return calls::copy(session, call);
    case Call::fill: return calls::fill(session, call);
    case Call::load_module: return calls::load_module(session, call);
    case Call::find_variable: return calls::find_variable(session, call);
    case Call::find_kernel: return calls::find_kernel(session, call);
    case Call::list_parameters: return calls::list_parameters(session, call);
    case Call::describe_kernel: return calls::describe_kernel(session, call);
    case Call::set_dynamic_shared: return calls::set_dynamic_shared(session, call);
    case Call::count_resident: return calls::count_resident(session, call);
    case Call::launch: return calls::launch(session, call);
    case Call::create_stream: return calls::create_stream(session, call);
    case Call::destroy_stream: return calls::destroy_stream(session, call);
    case Call::describe_stream: return calls::describe_stream(session, call);
    case Call::synchronise_stream: return calls::synchronise_stream(session, call);
    case Call::synchronise_device: return session.queue.complete_all();
    case Call::create_event: return calls::create_event(session, call);
    case Call::destroy_event: return calls::destroy_event(session, call);
    case Call::record_event: return calls::record_event(session, call);
    case Call::synchronise_event: return calls::synchronise_event(session, call);
    case Call::await_event: return calls::await_event(session, call);
    case Call::elapsed_time: return calls::elapsed_time(session, call);
    default: throw ProtocolBroken{};
  }
}

// What the device lacks, and what the machine denies it, leaves the points open.
void blaming_ourselves(Session& session, const std::vector<u64>& stack, const std::function<void()>& work) {
  const auto give_up = [&](const std::string& message) {
    session.report({.kind = FindingKind::unsupported, .message = message, .host_stack = stack});
    session.lose_context(Status::not_supported);
  };
  try {
    work();
  } catch (const Unsupported& lack) {
    give_up(fmt::format("the CPU device does not support {}", lack.what()));
  } catch (const std::bad_alloc&) {
    give_up("this machine has too little memory for the CPU device");
  } catch (const std::system_error& failure) {
    give_up(fmt::format("the CPU device failed at {}", failure.what()));
  } catch (const GraderError& failure) {
    give_up(fmt::format("the CPU device failed: {}", failure.what()));
  }
}

Status answer(Session& session, Exchange& call) {
  try {
    blaming_ourselves(session, call.stack(), [&] { dispatch(session, call); });
  } catch (const Refusal& refusal) {
    if (session.fault != Status::success) return session.fault;
    const bool failed_call = refusal.kind == FindingKind::api_error;
    const char* error = text_of_error(static_cast<unsigned>(refusal.status)).name;
    session.report({.kind = refusal.kind,
                    .severity = failed_call || refusal.kind == FindingKind::bad_launch ? Severity::advice
                                                                                       : Severity::error,
                    .message = failed_call
                                   ? fmt::format("{} returned {}: {}", call.function(), error, refusal.why)
                                   : refusal.why,
                    .cure = refusal.cure,
                    .host_stack = call.stack()});
    return refusal.status;
  }
  return session.fault;
}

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
  blaming_ourselves(*state_, {}, [&] { state_->queue.complete_all(); });
  state_->record.context_lost = state_->fault != Status::success;
  if (!state_->record.context_lost) report_leaks(*state_);
  state_->record.launches = state_->profiles.take();
  return std::exchange(state_->record, {});
}

}  // namespace warpgrade::cpu_device
