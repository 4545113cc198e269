#include "cpu_device/server/dispatch.hpp"

#include <fmt/format.h>

#include <system_error>

#include "common/grader_error.hpp"
#include "cpu_device/runtime/error_text.hpp"
#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device {
namespace {

using protocol::Call;

void dispatch(Context& context, Exchange& call) {
  switch (call.call()) {
    case Call::describe_device: return calls::describe_device(context, call);
    case Call::report_signal: return calls::report_signal(context, call);
    case Call::report_bad_copy: return calls::report_bad_copy(context, call);
    default:
      if (context.sticky_error != Status::success) return;
  }
  switch (call.call()) {
    case Call::finish: return context.queue.complete_all();
    case Call::refuse:
      throw Refusal{static_cast<Status>(call.argument(0)), call.read_text(protocol::longest_reason)};
    case Call::note:
      call.bytes_concerned = call.argument(0);
      context.log.activity.requested_sleep_seconds += 1e-9 * static_cast<double>(call.argument(1));
      return;
    default:
      if (context.in_upcall) throw Refusal{Status::not_permitted, "a host function may make no CUDA call"};
  }
  switch (call.call()) {
    case Call::reset: return calls::reset(context, call);
    case Call::set_limits: return calls::set_limits(context, call);
    case Call::allocate: return calls::allocate(context, call);
    case Call::release: return calls::release(context, call);
    case Call::describe_pointer: return calls::describe_pointer(context, call);
    case Call::name_buffer: return calls::name_buffer(context, call);
    case Call::poison: return calls::poison(context, call);
    case Call::check_copy: return calls::check_copy(context, call);
    case Call::copy: return calls::copy(context, call);
    case Call::fill: return calls::fill(context, call);
    case Call::create_texture: return calls::create_texture(context, call);
    case Call::destroy_texture: return calls::destroy_texture(context, call);
    case Call::load_module: return calls::load_module(context, call);
    case Call::find_variable: return calls::find_variable(context, call);
    case Call::find_kernel: return calls::find_kernel(context, call);
    case Call::list_parameters: return calls::list_parameters(context, call);
    case Call::describe_kernel: return calls::describe_kernel(context, call);
    case Call::set_dynamic_shared: return calls::set_dynamic_shared(context, call);
    case Call::count_resident: return calls::count_resident(context, call);
    case Call::launch: return calls::launch(context, call);
    case Call::create_stream: return calls::create_stream(context, call);
    case Call::destroy_stream: return calls::destroy_stream(context, call);
    case Call::describe_stream: return calls::describe_stream(context, call);
    case Call::synchronise_stream: return calls::synchronise_stream(context, call);
    case Call::synchronise_device: return calls::synchronise_device(context, call);
    case Call::create_event: return calls::create_event(context, call);
    case Call::destroy_event: return calls::destroy_event(context, call);
    case Call::record_event: return calls::record_event(context, call);
    case Call::synchronise_event: return calls::synchronise_event(context, call);
    case Call::await_event: return calls::await_event(context, call);
    case Call::elapsed_time: return calls::elapsed_time(context, call);
    case Call::query_stream: return calls::query_stream(context, call);
    case Call::query_event: return calls::query_event(context, call);
    case Call::launch_host_function: return calls::launch_host_function(context, call);
    case Call::run_host_functions: return calls::run_host_functions(context, call);
    case Call::begin_capture: return calls::begin_capture(context, call);
    case Call::end_capture: return calls::end_capture(context, call);
    case Call::count_nodes: return calls::count_nodes(context, call);
    case Call::copy_graph: return calls::copy_graph(context, call);
    case Call::update_graph: return calls::update_graph(context, call);
    case Call::launch_graph: return calls::launch_graph(context, call);
    case Call::destroy_graph: return calls::destroy_graph(context, call);
    default: throw ProtocolBroken{};
  }
}

}  // namespace

void catch_device_failures(Context& context, const std::vector<u64>& stack,
                           const std::function<void()>& work) {
  const auto leave_points_open = [&](const std::string& message) {
    context.report({.kind = FindingKind::unsupported, .message = message, .host_stack = stack});
    context.lose_context(Status::not_supported);
  };
  try {
    work();
  } catch (const Unsupported& lack) {
    leave_points_open(fmt::format("the CPU device does not support {}", lack.what()));
  } catch (const std::bad_alloc&) {
    leave_points_open("this machine has too little memory for the CPU device");
  } catch (const std::system_error& failure) {
    leave_points_open(fmt::format("the CPU device failed at {}", failure.what()));
  } catch (const GraderError& failure) {
    leave_points_open(fmt::format("the CPU device failed: {}", failure.what()));
  }
}

Status answer(Context& context, Exchange& call) {
  try {
    catch_device_failures(context, call.stack(), [&] { dispatch(context, call); });
  } catch (const NotReady&) {
    return Status::not_ready;
  } catch (const Refusal& refusal) {
    if (context.sticky_error != Status::success) return context.sticky_error;
    const bool failed_call = refusal.kind == FindingKind::api_error;
    const char* error = text_of_error(static_cast<unsigned>(refusal.status)).name;
    context.report({.kind = refusal.kind,
                    .severity = failed_call || refusal.kind == FindingKind::bad_launch ? Severity::advice
                                                                                       : Severity::error,
                    .message = failed_call
                                   ? fmt::format("{} returned {}: {}", call.function(), error, refusal.why)
                                   : refusal.why,
                    .cure = refusal.cure,
                    .host_stack = call.stack()});
    return refusal.status;
  }
  return context.sticky_error;
}

}  // namespace warpgrade::cpu_device
