#pragma once

#include <map>
#include <memory>
#include <vector>

#include "cpu_device/runtime/protocol.hpp"
#include "cpu_device/server/work_queue.hpp"

namespace warpgrade::cpu_device {

// Each node's prerequisites are the indices of earlier nodes.
using Graph = std::vector<Operation>;

// A graph in the making.
struct Capture {
  u64 origin;  // The stream that began it.
  u64 thread;
  protocol::CaptureMode mode;
  bool invalidated = false;
  Graph graph;
  std::map<u64, std::vector<u64>> last_nodes;  // For each stream that takes part.
};

// The captures that are under way. A call that CUDA forbids during one invalidates it, and throws a Refusal.
class Captures {
 public:
  void begin(u64 stream, u64 thread, protocol::CaptureMode mode);
  Graph end(u64 stream);
  // Null for a stream that runs its work.
  std::shared_ptr<Capture> of(u64 stream) const;
  // As `of`, for a call that adds to the capture.
  std::shared_ptr<Capture> to_extend(u64 stream) const;

  // For a call that waits for this stream, or for all.
  void forbid_wait(u64 stream) const;
  void forbid_waits() const;
  // For a call that a graph could not repeat, such as cudaMalloc.
  void forbid_unsafe_call(u64 thread) const;
  // The default stream waits for all blocking ones.
  void forbid_default_stream(WorkQueue& queue) const;

 private:
  std::vector<std::shared_ptr<Capture>> captures_;
};

[[noreturn]] void invalidate(Capture& capture, protocol::Status status, const char* why);

}  // namespace warpgrade::cpu_device
