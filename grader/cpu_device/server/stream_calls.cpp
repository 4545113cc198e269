#include "cpu_device/server/calls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

constexpr u64 non_blocking_flag = 1;
constexpr std::size_t most_handles = 1 << 20;

u64 new_handle(Session& session) {
  if (session.events.size() + session.queue.stream_count() >= most_handles) {
    throw Refusal{Status::out_of_memory, "a million streams and events exist already"};
  }
  return session.newest_handle += 16;
}

Event& event_at(Session& session, u64 handle) {
  const auto found = session.events.find(handle);
  if (found == session.events.end()) {
    throw Refusal{Status::invalid_handle, "the event was never created, or has been destroyed"};
  }
  return found->second;
}

u64 time_of(Session& session, u64 handle) {
  const Event& event = event_at(session, handle);
  if (!event.keeps_time)
    throw Refusal{Status::invalid_handle, "an event was created with cudaEventDisableTiming"};
  if (!event.time) throw Refusal{Status::invalid_handle, "an event was never recorded"};
  session.queue.complete(event.ticket);
  return *event.time;
}

}  // namespace

void create_stream(Session& session, Exchange& call) {
  if (call.argument(0) > non_blocking_flag) throw Refusal{Status::invalid_value, "there is no such flag"};
  call.values = {new_handle(session)};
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
  call.values = {session.stream(call.argument(0)).blocking ? 0 : non_blocking_flag};
}

// As an operation of its own, it also waits for what the default stream orders it after.
void synchronise_stream(Session& session, Exchange& call) {
  session.queue.complete(session.queue.enqueue(session.stream(call.argument(0)), {}));
}

void create_event(Session& session, Exchange& call) {
  call.values = {new_handle(session)};
  session.events[call.values[0]] = {.keeps_time = call.argument(0) != 0};
}

void destroy_event(Session& session, Exchange& call) {
  event_at(session, call.argument(0));
  session.events.erase(call.argument(0));
}

void record_event(Session& session, Exchange& call) {
  constexpr u64 record_nanoseconds = 1000;
  Event& event = event_at(session, call.argument(0));
  WorkQueue::Stream& stream = session.stream(call.argument(1));
  event.time = std::make_shared<u64>();
  event.ticket = session.queue.enqueue(
      stream, {.run = [&session, time = event.time] { *time = session.nanoseconds += record_nanoseconds; }});
}

void synchronise_event(Session& session, Exchange& call) {
  session.queue.complete(event_at(session, call.argument(0)).ticket);
}

void await_event(Session& session, Exchange& call) {
  session.queue.enqueue(session.stream(call.argument(1)),
                        {.prerequisites = {event_at(session, call.argument(0)).ticket}});
}

void elapsed_time(Session& session, Exchange& call) {
  const u64 start = time_of(session, call.argument(0));
  call.values = {time_of(session, call.argument(1)) - start};
}

}  // namespace warpgrade::cpu_device::calls
