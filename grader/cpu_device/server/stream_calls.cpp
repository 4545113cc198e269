#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/upcalls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

constexpr u64 non_blocking_flag = 1;

Event& event_at(Context& context, u64 handle) {
  const auto found = context.events.find(handle);
  if (found == context.events.end()) {
    throw Refusal{Status::invalid_handle, "the event was never created, or has been destroyed"};
  }
  return found->second;
}

// For a call that asks about an event's work, which a captured one does not have.
const Event& queued_event_at(Context& context, u64 handle) {
  const Event& event = event_at(context, handle);
  constexpr const char* why = "the event was last recorded in a capture";
  if (const auto capture = event.capture.lock()) invalidate(*capture, Status::captured_event, why);
  if (event.nodes) throw Refusal{Status::invalid_value, why};
  return event;
}

const Event& timed_event_at(Context& context, u64 handle) {
  const Event& event = queued_event_at(context, handle);
  if (!event.keeps_time)
    throw Refusal{Status::invalid_handle, "an event was created with cudaEventDisableTiming"};
  if (!event.time) throw Refusal{Status::invalid_handle, "an event was never recorded"};
  return event;
}

void query(Context& context, const std::vector<u64>& tickets) {
  if (!context.queue.query(tickets)) throw NotReady{};
  context.unawaited_results.clear();
}

// The stream takes part in the event's capture from here on.
void join_capture(Context& context, const Event& event, u64 stream) {
  const std::shared_ptr<Capture> capture = event.capture.lock();
  const std::shared_ptr<Capture> own = context.captures.to_extend(stream);
  if (!capture)
    throw Refusal{Status::invalid_value, "the event was last recorded in a capture that has ended"};
  if (own && own != capture) invalidate(*own, Status::capture_merge, "the event belongs to another capture");
  if (stream <= WorkQueue::legacy_stream)
    invalidate(*capture, Status::capture_implicit, "the default stream can't be captured");
  std::vector<u64>& nodes = capture->last_nodes[stream];
  for (const u64 node : *event.nodes) {
    if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
  }
}

}  // namespace

void create_stream(Context& context, Exchange& call) {
  if (call.argument(0) > non_blocking_flag) throw Refusal{Status::invalid_value, "there is no such flag"};
  call.values = {context.new_handle()};
  context.queue.create_stream(call.values[0], call.argument(0) != non_blocking_flag);
}

void destroy_stream(Context& context, Exchange& call) {
  context.stream(call.argument(0));
  if (call.argument(0) <= WorkQueue::per_thread_stream) {
    throw Refusal{Status::invalid_handle, "the default stream can't be destroyed"};
  }
  context.queue.destroy_stream(call.argument(0));
}

void describe_stream(Context& context, Exchange& call) {
  using protocol::CaptureState;
  CaptureState state = CaptureState::none;
  if (const auto capture = context.captures.of(call.argument(0)))
    state = capture->invalidated ? CaptureState::invalidated : CaptureState::active;
  call.values = {context.stream(call.argument(0)).blocking ? 0 : non_blocking_flag, static_cast<u64>(state)};
}

// As an operation of its own, it also waits for what the default stream orders it after.
void synchronise_stream(Context& context, Exchange& call) {
  context.captures.forbid_wait(call.argument(0));
  context.wait_for(context.submit(call.argument(0), {}));
}

void query_stream(Context& context, Exchange& call) {
  context.captures.forbid_wait(call.argument(0));
  query(context, context.queue.backlog(context.stream(call.argument(0))));
}

void synchronise_device(Context& context, Exchange& /*call*/) {
  context.captures.forbid_waits();
  context.unawaited_results.clear();
  context.queue.complete_all();
}

void create_event(Context& context, Exchange& call) {
  call.values = {context.new_handle()};
  context.events[call.values[0]] = {.keeps_time = call.argument(0) != 0};
}

void destroy_event(Context& context, Exchange& call) {
  event_at(context, call.argument(0));
  context.events.erase(call.argument(0));
}

void record_event(Context& context, Exchange& call) {
  constexpr u64 record_nanoseconds = 1000;
  Event& event = event_at(context, call.argument(0));
  const u64 stream = call.argument(1);
  if (const auto capture = context.captures.to_extend(stream)) {
    event = {.keeps_time = event.keeps_time, .nodes = capture->last_nodes[stream], .capture = capture};
    return;
  }
  const auto time = std::make_shared<u64>();
  const u64 ticket = context.submit(
      stream, {.run = [&context, time] { *time = context.nanoseconds += record_nanoseconds; }});
  event = {event.keeps_time, ticket, time};
}

void synchronise_event(Context& context, Exchange& call) {
  context.wait_for(queued_event_at(context, call.argument(0)).ticket);
}

void query_event(Context& context, Exchange& call) {
  query(context, {queued_event_at(context, call.argument(0)).ticket});
}

void await_event(Context& context, Exchange& call) {
  const u64 stream = call.argument(1);
  context.stream(stream);
  const Event& event = event_at(context, call.argument(0));
  if (event.nodes) return join_capture(context, event, stream);
  if (const auto capture = context.captures.to_extend(stream)) {
    if (event.time)
      invalidate(*capture, Status::capture_isolation, "the event was recorded outside the capture");
    return;
  }
  context.submit(stream, {.prerequisites = {event.ticket}});
}

void elapsed_time(Context& context, Exchange& call) {
  const Event& start = timed_event_at(context, call.argument(0));
  const Event& end = timed_event_at(context, call.argument(1));
  if (!context.queue.query({start.ticket, end.ticket})) {
    throw Refusal{Status::not_ready, "the work before an event is not done, and this call does not wait",
                  "Call cudaEventSynchronize on the later event first."};
  }
  call.values = {*end.time - *start.time};
}

void launch_host_function(Context& context, Exchange& call) {
  const protocol::Values function{call.argument(1), call.argument(2)};
  context.submit(
      call.argument(0),
      {.run = [&context, function] { run_upcall(context, protocol::Upcall::call_function, function); },
       .name = call.function(),
       .is_host_function = true});
}

void run_host_functions(Context& context, Exchange& call) {
  std::vector<u64> tickets;
  for (const auto& [ticket, operation] : context.queue.pending()) {
    if (operation.is_host_function) tickets.push_back(ticket);
  }
  for (const u64 ticket : tickets) context.wait_for(ticket);
  call.values = {tickets.size()};
}

}  // namespace warpgrade::cpu_device::calls
