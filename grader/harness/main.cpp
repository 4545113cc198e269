// The program that a submission's file is linked into. It knows neither answers nor points.
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "cpu_device/runtime/hooks.hpp"
#include "harness/allowance.hpp"
#include "harness/buffers.hpp"
#include "harness/meter.hpp"

extern "C" void warpgrade_call(void* const* arguments);

namespace warpgrade::harness {
namespace {

Fault describe(cudaError_t status, Reply& reply) {
  if (status == cudaSuccess) return Fault::none;
  std::snprintf(reply.description, sizeof reply.description, "%s", cudaGetErrorString(status));
  switch (status) {
    case cudaErrorIllegalAddress: return Fault::illegal_address;
    case cudaErrorMisalignedAddress: return Fault::misaligned;
    case cudaErrorInvalidConfiguration:
    case cudaErrorLaunchOutOfResources: return Fault::bad_launch;
    case cudaErrorMemoryAllocation: return allowance().has_refused() ? Fault::other : Fault::gpu_trouble;
    case cudaErrorECCUncorrectable:
    case cudaErrorDevicesUnavailable:
    case cudaErrorLaunchTimeout:  // A display's watchdog.
    case cudaErrorNoDevice:
    case cudaErrorUnknown: return Fault::gpu_trouble;
    default: return Fault::other;
  }
}

bool on_real_gpu() { return warpgrade_name_buffer == nullptr; }

// A function must not fail for want of memory that others hold, or that its own earlier calls never freed.
void require_room(const Request& request) {
  std::size_t wanted = 256 << 20;
  for (const Slot& slot : request.slots) wanted += slot.place == Place::host ? slot.bytes * 3 / 2 : 0;
  std::size_t free = 0;
  std::size_t total = 0;
  require(cudaMemGetInfo(&free, &total));
  if (free < wanted || allowance().held() > request.device_bytes)
    throw CudaFailure{cudaErrorMemoryAllocation};
}

// Memory twice the size of the L2 cache: writing all of it pushes everything else out.
class CacheFlusher {
 public:
  // A function that takes host pointers may have reset the device, and so freed the memory.
  void provide() {
    cudaPointerAttributes attributes{};
    if (memory_ != nullptr) require(cudaPointerGetAttributes(&attributes, memory_));
    if (attributes.type == cudaMemoryTypeDevice) return;
    int cache_bytes = 0;
    require(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));
    bytes_ = 2 * static_cast<std::size_t>(cache_bytes);
    require(cudaMalloc(&memory_, bytes_));
  }

  // Returns the time for a trivial command afterwards, which is long when others are using the GPU.
  std::int64_t flush() const {
    write(bytes_);
    const std::int64_t start = nanoseconds();
    write(4);
    return nanoseconds() - start;
  }

 private:
  void write(std::size_t bytes) const {
    require(cudaMemset(memory_, 0, bytes));
    require(cudaDeviceSynchronize());
  }

  void* memory_ = nullptr;
  std::size_t bytes_ = 0;
};

class Harness {
 public:
  void take(const Request& request, Reply& reply) {
    switch (request.step) {
      case Step::start: return require(cudaFree(nullptr));
      case Step::reserve:
        buffers_.reserve(request);
        if (request.timed) flusher_.provide();
        return require_room(request);
      case Step::prepare:
        if (request.metered) warpgrade_meter_runtime();
        buffers_.prepare(request);
        cudaGetLastError();  // An earlier case's error is not this one's.
        return;
      case Step::call: return call(request, reply);
      case Step::collect: return buffers_.collect();
    }
  }

 private:
  void call(const Request& request, Reply& reply) {
    const bool timed = request.timed;
    if (timed) {
      buffers_.reveal_inputs();
      reply.probe_ns = flusher_.flush();
    }
    meter.transfer_ns = 0;
    meter.running = timed && std::ranges::count(request.slots, Place::host, &Slot::place) > 0;
    // What earlier calls never freed is no reason to fail this one.
    allowance().begin_call(request.device_bytes + allowance().held());
    const std::int64_t start = nanoseconds();
    warpgrade_call(buffers_.arguments());
    meter.running = false;
    const cudaError_t status = cudaDeviceSynchronize();
    reply.call_ns = nanoseconds() - start;
    reply.transfer_ns = meter.transfer_ns;
    allowance().end_call();
    require(status);
    if (timed) buffers_.seize_outputs();
    // The CPU device reports ignored errors itself, with their lines.
    if (on_real_gpu()) reply.left_behind = describe(cudaGetLastError(), reply);
  }

  Buffers buffers_;
  CacheFlusher flusher_;
};

}  // namespace
}  // namespace warpgrade::harness

int main() {
  using namespace warpgrade::harness;
  // What was printed before a crash must not be lost in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  // Off the stack, which student code is apt to overrun.
  static Harness harness;
  static Request request;
  static Reply reply;
  while (TEMP_FAILURE_RETRY(::recv(socket_descriptor, &request, sizeof request, 0)) == sizeof request) {
    reply = {.ticket = request.ticket};
    try {
      harness.take(request, reply);
    } catch (const CudaFailure& failure) {
      reply.fault = describe(failure.status, reply);
    }
    if (request.step == Step::call) std::fflush(stdout);
    TEMP_FAILURE_RETRY(::send(socket_descriptor, &reply, sizeof reply, MSG_NOSIGNAL));
  }
}
