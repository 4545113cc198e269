// Host functions in streams. One runs, like all queued work, when a call waits for it.
#include "cpu_device/runtime/host_functions.hpp"

#include <chrono>
#include <memory>
#include <thread>

namespace warpgrade::cpu_device::runtime {
namespace {

// A program may also wait for the function itself, with no CUDA call. Once it has, it is apt to again.
[[noreturn]] void run_host_functions_when_idle() {
  // Long at first, so that a program which only pauses between calls still has its work run late.
  constexpr std::chrono::milliseconds first_interval(200);
  constexpr std::chrono::milliseconds later_interval(2);
  auto poll_interval = first_interval;
  for (std::uint64_t seen = 0, settled = 0;;) {
    std::this_thread::sleep_for(poll_interval);
    const std::lock_guard lock(runtime_mutex());
    if (std::exchange(seen, calls_answered()) != calls_answered() || seen == settled) continue;
    if (ask("", Call::run_host_functions, {}).values[0] != 0) poll_interval = later_interval;
    seen = settled = calls_answered();
  }
}

struct StreamCallback {
  cudaStreamCallback_t function;
  cudaStream_t stream;
  void* data;
};

void call_once(void* owned) {
  const std::unique_ptr<StreamCallback> callback(static_cast<StreamCallback*>(owned));
  callback->function(callback->stream, cudaSuccess, callback->data);
}

}  // namespace

cudaError_t queue_host_function(const char* function, cudaStream_t stream, cudaHostFn_t callback,
                                void* data) {
  if (callback == nullptr) return refuse(function, cudaErrorInvalidValue, "the function is null");
  static std::once_flag started;
  std::call_once(started, [] { std::thread(run_host_functions_when_idle).detach(); });
  return ask(function, Call::launch_host_function,
             {number(stream), reinterpret_cast<std::uint64_t>(callback), number(data)})
      .error;
}

extern "C" {

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t callback, void* data) {
  return queue_host_function(__func__, stream, callback, data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned) {
  // A graph takes no such callback: it invalidates a capture as a wait does.
  if (ask(__func__, Call::describe_stream, {number(stream)}).values[1] != cudaStreamCaptureStatusNone)
    return ask(__func__, Call::synchronise_stream, {number(stream)}).error;
  return queue_host_function(__func__, stream, call_once, new StreamCallback{callback, stream, data});
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
