#include "cpu_device/server/dispatch.hpp"

#include <fmt/format.h>

#include <system_error>

#include "common/grader_error.hpp"
#include "cpu_device/runtime/error_text.hpp"
#include "cpu_device/server/calls.hpp"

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
    case Call::finish: return session.queue.complete_all();
    case Call::refuse: throw Refusal{static_cast<Status>(call.argument(0)), call.read_text(200)};
    case Call::note:
      call.bytes_concerned = call.argument(0);
      session.log.activity.requested_sleep_seconds += 1e-9 * static_cast<double>(call.argument(1));
      return;
    default:
      if (session.in_errand) throw Refusal{Status::not_permitted, "a host function may make no CUDA call"};
  }
  switch (call.call()) {
    case Call::reset: return calls::reset(session, call);
    case Call::set_limits: return calls::set_limits(session, call);
    case Call::allocate: return calls::allocate(session, call);
    case Call::release: return calls::release(session, call);
    case Call::describe_pointer: return calls::describe_pointer(session, call);
    case Call::name_buffer: return calls::name_buffer(session, call);
    case Call::poison: return calls::poison(session, call);
    case Call::check_copy: return calls::check_copy(session, call);
    case Call::copy: return calls::copy(session, call);
    case Call::fill: return calls::fill(session, call);
    case Call::create_texture: return calls::create_texture(session, call);
    case Call::destroy_texture: return calls::destroy_texture(session, call);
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
    case Call::synchronise_device: return calls::synchronise_device(session, call);
    case Call::create_event: return calls::create_event(session, call);
    case Call::destroy_event: return calls::destroy_event(session, call);
    case Call::record_event: return calls::record_event(session, call);
    case Call::synchronise_event: return calls::synchronise_event(session, call);
    case Call::await_event: return calls::await_event(session, call);
    case Call::elapsed_time: return calls::elapsed_time(session, call);
    case Call::query_stream: return calls::query_stream(session, call);
    case Call::query_event: return calls::query_event(session, call);
    case Call::launch_host_function: return calls::launch_host_function(session, call);
    case Call::run_host_functions: return calls::run_host_functions(session, call);
    case Call::begin_capture: return calls::begin_capture(session, call);
    case Call::end_capture: return calls::end_capture(session, call);
    case Call::count_nodes: return calls::count_nodes(session, call);
    case Call::copy_graph: return calls::copy_graph(session, call);
    case Call::update_graph: return calls::update_graph(session, call);
    case Call::launch_graph: return calls::launch_graph(session, call);
    case Call::destroy_graph: return calls::destroy_graph(session, call);
    default: throw ProtocolBroken{};
  }
}

}  // namespace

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
  } catch (const NotReady&) {
    return Status::not_ready;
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

}  // namespace warpgrade::cpu_device
