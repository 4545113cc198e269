#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/errands.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

constexpr u64 non_blocking_flag = 1;

Event& event_at(Session& session, u64 handle) {
  const auto found = session.events.find(handle);
  if (found == session.events.end()) {
    throw Refusal{Status::invalid_handle, "the event was never created, or has been destroyed"};
  }
  return found->second;
}

// For a call that asks about an event's work, which a captured one does not have.
const Event& queued_event_at(Session& session, u64 handle) {
  const Event& event = event_at(session, handle);
  constexpr const char* why = "the event was last recorded in a capture";
  if (const auto capture = event.capture.lock()) spoil(*capture, Status::captured_event, why);
  if (event.nodes) throw Refusal{Status::invalid_value, why};
  return event;
}

const Event& timed_event_at(Session& session, u64 handle) {
  const Event& event = queued_event_at(session, handle);
  if (!event.keeps_time)
    throw Refusal{Status::invalid_handle, "an event was created with cudaEventDisableTiming"};
  if (!event.time) throw Refusal{Status::invalid_handle, "an event was never recorded"};
  return event;
}

void query(Session& session, const std::vector<u64>& tickets) {
  if (!session.queue.query(tickets)) throw NotReady{};
  session.unawaited_results.clear();
}

// The stream takes part in the event's capture from here on.
void join_capture(Session& session, const Event& event, u64 stream) {
  const std::shared_ptr<Capture> capture = event.capture.lock();
  const std::shared_ptr<Capture> own = session.captures.to_extend(stream);
  if (!capture)
    throw Refusal{Status::invalid_value, "the event was last recorded in a capture that has ended"};
  if (own && own != capture) spoil(*own, Status::capture_merge, "the event belongs to another capture");
  if (stream <= WorkQueue::legacy_stream)
    spoil(*capture, Status::capture_implicit, "the default stream can't be captured");
  std::vector<u64>& nodes = capture->last_nodes[stream];
  for (const u64 node : *event.nodes) {
    if (std::ranges::find(nodes, node) == nodes.end()) nodes.push_back(node);
  }
}

}  // namespace

void create_stream(Session& session, Exchange& call) {
  if (call.argument(0) > non_blocking_flag) throw Refusal{Status::invalid_value, "there is no such flag"};
  call.values = {session.new_handle()};
  session.queue.create_stream(call.values[0], call.argument(0) != non_blocking_flag);
}

void destroy_stream(Session& session, Exchange& call) {
  session.stream(call.argument(0));
  if (call.argument(0) <= WorkQueue::per_thread_stream) {
    throw Refusal{Status::invalid_handle, "the default stream can't be destroyed"};
  }
  session.queue.destroy_stream(call.argument(0));
}

void describe_stream(Session& session, Exchange& call) {
  using protocol::CaptureState;
  CaptureState state = CaptureState::none;
  if (const auto capture = session.captures.of(call.argument(0)))
    state = capture->invalidated ? CaptureState::invalidated : CaptureState::active;
  call.values = {session.stream(call.argument(0)).blocking ? 0 : non_blocking_flag, static_cast<u64>(state)};
}

// As an operation of its own, it also waits for what the default stream orders it after.
void synchronise_stream(Session& session, Exchange& call) {
  session.captures.forbid_wait(call.argument(0));
  session.wait_for(session.submit(call.argument(0), {}));
}

void query_stream(Session& session, Exchange& call) {
  session.captures.forbid_wait(call.argument(0));
  query(session, session.queue.backlog(session.stream(call.argument(0))));
}

void synchronise_device(Session& session, Exchange& /*call*/) {
  session.captures.forbid_waits();
  session.unawaited_results.clear();
  session.queue.complete_all();
}

void create_event(Session& session, Exchange& call) {
  call.values = {session.new_handle()};
  session.events[call.values[0]] = {.keeps_time = call.argument(0) != 0};
}

void destroy_event(Session& session, Exchange& call) {
  event_at(session, call.argument(0));
  session.events.erase(call.argument(0));
}

void record_event(Session& session, Exchange& call) {
  constexpr u64 record_nanoseconds = 1000;
  Event& event = event_at(session, call.argument(0));
  const u64 stream = call.argument(1);
  if (const auto capture = session.captures.to_extend(stream)) {
    event = {.keeps_time = event.keeps_time, .nodes = capture->last_nodes[stream], .capture = capture};
    return;
  }
  const auto time = std::make_shared<u64>();
  const u64 ticket = session.submit(
      stream, {.run = [&session, time] { *time = session.nanoseconds += record_nanoseconds; }});
  event = {event.keeps_time, ticket, time};
}

void synchronise_event(Session& session, Exchange& call) {
  session.wait_for(queued_event_at(session, call.argument(0)).ticket);
}

void query_event(Session& session, Exchange& call) {
  query(session, {queued_event_at(session, call.argument(0)).ticket});
}

void await_event(Session& session, Exchange& call) {
  const u64 stream = call.argument(1);
  session.stream(stream);
  const Event& event = event_at(session, call.argument(0));
  if (event.nodes) return join_capture(session, event, stream);
  if (const auto capture = session.captures.to_extend(stream)) {
    if (event.time) spoil(*capture, Status::capture_isolation, "the event was recorded outside the capture");
    return;
  }
  session.submit(stream, {.prerequisites = {event.ticket}});
}

void elapsed_time(Session& session, Exchange& call) {
  const Event& start = timed_event_at(session, call.argument(0));
  const Event& end = timed_event_at(session, call.argument(1));
  if (!session.queue.query({start.ticket, end.ticket})) {
    throw Refusal{Status::not_ready, "the work before an event is not done, and this call does not wait",
                  "Call cudaEventSynchronize on the later event first."};
  }
  call.values = {*end.time - *start.time};
}

void launch_host_function(Session& session, Exchange& call) {
  const protocol::Values function{call.argument(1), call.argument(2)};
  session.submit(
      call.argument(0),
      {.run = [&session, function] { run_errand(session, protocol::Errand::call_function, function); },
       .name = call.function(),
       .is_host_function = true});
}

void run_host_functions(Session& session, Exchange& call) {
  std::vector<u64> tickets;
  for (const auto& [ticket, operation] : session.queue.pending()) {
    if (operation.is_host_function) tickets.push_back(ticket);
  }
  for (const u64 ticket : tickets) session.wait_for(ticket);
  call.values = {tickets.size()};
}

}  // namespace warpgrade::cpu_device::calls
