#include "cpu_device/server/capture.hpp"

#include <algorithm>

#include "cpu_device/server/context.hpp"

namespace warpgrade::cpu_device {
namespace {

bool all_lead_to(const Graph& graph, const std::vector<u64>& last_nodes) {
  std::vector<bool> reached(graph.size());
  for (const u64 node : last_nodes) reached[node] = true;
  for (std::size_t node = graph.size(); node-- > 0;) {
    if (!reached[node]) return false;
    for (const u64 earlier : graph[node].prerequisites) reached[earlier] = true;
  }
  return true;
}

void require_valid(const Capture& capture) {
  if (capture.invalidated)
    throw Refusal{Status::capture_invalidated, "an earlier call has invalidated the capture"};
}

}  // namespace

void invalidate(Capture& capture, Status status, const char* why) {
  capture.invalidated = true;
  throw Refusal{status, why,
                "The capture has failed and gives no graph. Make this call before the capture begins, or "
                "after it ends."};
}

void Captures::begin(u64 stream, u64 thread, protocol::CaptureMode mode) {
  if (mode > protocol::CaptureMode::relaxed) throw Refusal{Status::invalid_value, "there is no such mode"};
  if (stream <= WorkQueue::legacy_stream) {
    throw Refusal{Status::capture_unsupported, "the default stream can't be captured",
                  "Create a stream, and name it in each call that the graph is to hold."};
  }
  if (of(stream)) throw Refusal{Status::illegal_state, "the stream is being captured already"};
  captures_.push_back(std::make_shared<Capture>(
      Capture{.origin = stream, .thread = thread, .mode = mode, .last_nodes = {{stream, {}}}}));
}

Graph Captures::end(u64 stream) {
  const std::shared_ptr<Capture> capture = of(stream);
  if (!capture) throw Refusal{Status::illegal_state, "the stream is not being captured"};
  if (capture->origin != stream)
    invalidate(*capture, Status::capture_unmatched, "another stream began the capture");
  std::erase(captures_, capture);
  require_valid(*capture);
  if (!all_lead_to(capture->graph, capture->last_nodes[stream])) {
    throw Refusal{Status::capture_unjoined,
                  "work that was captured in another stream was never joined back to this one",
                  "Record an event in each other stream, and wait for it with cudaStreamWaitEvent."};
  }
  return std::move(capture->graph);
}

std::shared_ptr<Capture> Captures::of(u64 stream) const {
  const auto found =
      std::ranges::find_if(captures_, [&](const auto& it) { return it->last_nodes.contains(stream); });
  return found != captures_.end() ? *found : nullptr;
}

std::shared_ptr<Capture> Captures::to_extend(u64 stream) const {
  std::shared_ptr<Capture> capture = of(stream);
  if (capture) require_valid(*capture);
  return capture;
}

void Captures::forbid_wait(u64 stream) const {
  if (const auto capture = of(stream))
    invalidate(*capture, Status::capture_unsupported,
               "the stream is being captured, so its work does not run yet");
}

void Captures::forbid_waits() const {
  for (const auto& capture : captures_) capture->invalidated = true;
  if (!captures_.empty()) forbid_wait(captures_.front()->origin);
}

void Captures::forbid_unsafe_call(u64 thread) const {
  for (const auto& capture : captures_) {
    if (capture->mode == protocol::CaptureMode::global ||
        (capture->mode == protocol::CaptureMode::own_thread && capture->thread == thread)) {
      invalidate(*capture, Status::capture_unsupported, "a stream is being captured");
    }
  }
}

void Captures::forbid_default_stream(WorkQueue& queue) const {
  for (const auto& capture : captures_) {
    for (const auto& [handle, nodes] : capture->last_nodes) {
      if (const WorkQueue::Stream* stream = queue.stream(handle); stream != nullptr && stream->blocking)
        invalidate(*capture, Status::capture_implicit,
                   "it uses the default stream while another is being captured");
    }
  }
}

}  // namespace warpgrade::cpu_device
