#pragma once

#include <array>
#include <cstdint>

// What the stand-in runtime and the CPU device say to each other over their stream socket.
namespace warpgrade::cpu_device::protocol {

// CUDA's own error codes.
enum class Status : std::uint32_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_direction = 21,
  invalid_handle = 400,
  illegal_state = 401,
  not_ready = 600,
  illegal_address = 700,
  out_of_resources = 701,
  launch_timeout = 702,
  assertion = 710,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  not_permitted = 800,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  graph_update_failure = 910,
};

// Each call's arguments, [payload] -> values, [payload].
enum class Call : std::uint32_t {
  describe_device,  // -> architecture, memory, multiprocessors, most shared bytes, free memory, warps per SM
  set_limits,       // bytes of stack, bytes of heap
  refuse,           // status, [why]: the stand-in found a call wrong by itself
  report_signal,    // signal, address, [an uncaught exception]
  report_bad_copy,  // bytes, whether to the host: the copy's host side is not all mapped
  note,             // bytes, nanoseconds of sleep: a call that concerns only the model
  reset,
  upcall_done,  // [the bytes that the upcall asked for]
  finish,       // the program ends

  allocate,  // bytes, Memory, whether in stream order -> address, and a file unless it is device memory
  release,   // address, Memory, stream, whether in stream order
  describe_pointer,  // address -> Memory
  name_buffer,       // address, bytes, [name]
  poison,            // address
  check_copy,        // as for copy -> the width and height that may be copied, whether a graph captures it
  copy,  // to, its pitch, from, its pitch, width, height, Direction, stream, whether asynchronous,
         // [rows from ordinary host memory] -> [rows for it]
  fill,  // to, its pitch, byte, width, height, stream, whether asynchronous

  create_texture,   // [Texture] -> texture object
  destroy_texture,  // texture object

  load_module,         // [PTX] -> module
  find_variable,       // module, [name] -> address, bytes, and a file if it is managed
  find_kernel,         // module, [name] -> kernel, parameter count, parameter bytes
  list_parameters,     // kernel -> [Parameter...]
  describe_kernel,     // kernel -> static shared, most dynamic shared, local bytes, registers, most threads
  set_dynamic_shared,  // kernel, bytes
  count_resident,      // kernel, threads, dynamic shared bytes -> blocks per multiprocessor
  launch,              // kernel, grid x y z, block x y z, shared bytes, stream, cooperative, [parameters]

  create_stream,       // flags -> stream
  destroy_stream,      // stream
  describe_stream,     // stream -> flags, CaptureState
  synchronise_stream,  // stream
  query_stream,        // stream
  synchronise_device,
  create_event,          // whether it keeps time -> event
  destroy_event,         // event
  record_event,          // event, stream
  synchronise_event,     // event
  query_event,           // event
  await_event,           // event, stream
  elapsed_time,          // event, event -> nanoseconds
  launch_host_function,  // stream, function, its argument
  run_host_functions,    // -> whether one was waiting

  begin_capture,  // stream, CaptureMode
  end_capture,    // stream -> graph
  count_nodes,    // graph -> nodes
  copy_graph,     // graph -> graph
  update_graph,   // graph, the graph to take the nodes from
  launch_graph,   // graph, stream
  destroy_graph,  // graph
};

// What queued work needs from the program while a call waits for it. `Call::upcall_done` answers each.
enum class Upcall : std::uint32_t {
  none,
  call_function,  // function, its argument
  read_memory,    // address, bytes
  write_memory,   // address, [bytes]
};

// Numbered like cudaMemoryType, cudaMemcpyKind, cudaStreamCaptureMode and cudaStreamCaptureStatus.
enum class Memory : std::uint64_t { ordinary, pinned, device, managed };
enum class Direction : std::uint64_t { host_to_host, to_device, to_host, on_device, inferred };
enum class CaptureMode : std::uint64_t { global, own_thread, relaxed };
enum class CaptureState : std::uint64_t { none, active, invalidated };

// Of the texts in payloads: a reason, an exception with its type, or the name of a buffer.
inline constexpr std::size_t longest_reason = 200;
inline constexpr std::size_t longest_exception = 300;
inline constexpr std::size_t longest_buffer_name = 100;

struct Parameter {
  std::uint32_t offset;
  std::uint32_t bytes;
};

using Arguments = std::array<std::uint64_t, 10>;
using Values = std::array<std::uint64_t, 6>;
using Stack = std::array<std::uint64_t, 24>;  // Code addresses, innermost first, up to a zero.

// Followed by its payload.
struct CallHeader {
  Call call;
  std::array<char, 60> function;  // The CUDA function that the program called.
  Arguments arguments;
  Stack stack;
  std::uint64_t thread;
  std::uint64_t payload_bytes;
  std::int64_t runtime_nanoseconds;  // Processor time in the stand-in runtime so far, while it is metered.
};

// Followed by what kernels have printed, then by its payload.
struct ReplyHeader {
  Status status;
  Upcall upcall;  // With one, the call's own reply is still to come.
  std::uint64_t output_bytes;
  Values values;
  std::uint64_t payload_bytes;
};

}  // namespace warpgrade::cpu_device::protocol
