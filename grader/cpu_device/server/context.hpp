#pragma once

#include <deque>
#include <map>
#include <optional>

#include "cpu_device/client/device.hpp"
#include "cpu_device/decode/module.hpp"
#include "cpu_device/engine/engine.hpp"
#include "cpu_device/engine/profiles.hpp"
#include "cpu_device/server/activity_log.hpp"
#include "cpu_device/server/capture.hpp"
#include "cpu_device/server/exchange.hpp"
#include "cpu_device/server/work_queue.hpp"

namespace warpgrade::cpu_device {

using protocol::Status;

// Thrown to fail a call as CUDA would. The program goes on.
struct Refusal {
  Status status;
  std::string why;
  std::string cure = "The call did nothing. Correct it, and check what CUDA calls return.";
  FindingKind kind = FindingKind::api_error;  // Any other but bad_launch is an error.
};

// Thrown to answer a query about work that is not done.
struct NotReady {};

struct LoadedKernel {
  const Kernel* code;
  u32 registers;
  std::optional<u64> most_dynamic_shared_bytes;  // When the program has set it.
};

struct Event {
  bool keeps_time = true;
  u64 ticket = 0;
  std::shared_ptr<u64> time;  // Null until it is recorded.
  // When it was last recorded in a capture, it stands for these nodes.
  std::optional<std::vector<u64>> nodes;
  std::weak_ptr<Capture> capture;
};

struct HostBuffer {
  u64 bytes;
  std::string name;
};

// The CUDA context of one program: its memory, modules, streams and events, and what was found in it.
struct Context {
  explicit Context(const DeviceOptions& options)
      : options(options), memory(options.target.memory_bytes, options.fresh_byte.value_or(poison_byte)) {}

  // Keeps one finding of each kind for each place.
  void report(Finding finding);
  // Every later call fails, as after a fault on a GPU.
  void lose_context(Status status);
  WorkQueue::Stream& stream(u64 handle);
  LoadedKernel& kernel(u64 id);
  u64 new_handle();
  // Adds what is known of the memory at `address`, and records it.
  void note_transfer(Transfer transfer, u64 address);
  // Queues the operation and returns its ticket, unless a capture takes it.
  u64 submit(u64 stream, Operation operation);
  // For a call that the program makes in order to wait.
  void wait_for(u64 ticket);

  DeviceOptions options;
  DeviceMemory memory;
  std::deque<Module> modules;
  std::vector<LoadedKernel> kernels;
  std::map<u64, HostBuffer> host_buffers;  // Those that the harness handed out, by address.
  std::map<u64, u64> textures;             // The address of each texture object's data.

  WorkQueue queue;
  std::map<u64, Event> events;
  Captures captures;
  std::map<u64, std::shared_ptr<const Graph>> graphs;
  // Pinned and managed memory, by address, whose writer only a cudaFree has waited for so far.
  std::map<u64, Finding> unawaited_results;
  Exchange* caller = nullptr;  // Null while the program can run no upcall.
  bool in_upcall = false;
  u64 newest_handle = 0x1000;
  u64 nanoseconds = 0;  // What events read. It follows the work done, not the host's clock.

  Status sticky_error = Status::success;
  std::string output;  // What kernels have printed since the last reply.

  CaseOptions case_options;
  u64 case_instructions = 0;
  DeviceLimits limits;
  Engine engine;
  Profiles profiles;
  CaseRecord record;
  ActivityLog log;
  std::int64_t exempt_nanoseconds =
      0;  // Processor time for decoding kernels and executing their instructions.
};

// "A" or "an allocation", with its size.
std::string describe_allocation(const Allocation& allocation);

}  // namespace warpgrade::cpu_device
