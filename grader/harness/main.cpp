// The program that a submission's file is linked into. It knows neither answers nor points.
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "cpu_device/runtime/hooks.hpp"
#include "harness/allowance.hpp"
#include "harness/buffers.hpp"
#include "harness/meter.hpp"

extern "C" void warpgrade_call(void* const* arguments);
// A whole program's main() has been given that name.
extern "C" int warpgrade_main(int count, char** words, char** environment) asm("warpgrade_call");

namespace warpgrade::harness {
namespace {

StepError describe(cudaError_t status, Reply& reply) {
  if (status == cudaSuccess) return StepError::none;
  std::snprintf(reply.description, sizeof reply.description, "%s", cudaGetErrorString(status));
  switch (status) {
    case cudaErrorIllegalAddress: return StepError::illegal_address;
    case cudaErrorMisalignedAddress: return StepError::misaligned;
    case cudaErrorInvalidConfiguration:
    case cudaErrorLaunchOutOfResources: return StepError::bad_launch;
    case cudaErrorMemoryAllocation:
      return allowance().has_refused() ? StepError::other : StepError::gpu_trouble;
    case cudaErrorECCUncorrectable:
    case cudaErrorDevicesUnavailable:
    case cudaErrorLaunchTimeout:  // A display's watchdog.
    case cudaErrorNoDevice:
    case cudaErrorUnknown: return StepError::gpu_trouble;
    default: return StepError::other;
  }
}

bool on_real_gpu() { return warpgrade_name_buffer == nullptr; }

// A function must not fail for want of memory that others hold, or that its own earlier calls never freed.
void require_room(const StepRequest& request) {
  constexpr std::size_t room_for_scratch = 256 << 20;  // More than a solution's own buffers usually take.
  std::size_t wanted = room_for_scratch;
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
  void serve(char* program_name) {
    program_name_ = program_name;
    for (bool first = true; receive(); first = false) {
      // What was printed before a crash must not be lost in a buffer. A program's result may be long.
      if (first && !request_.calls_main) std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
      reply_ = {};
      answer([&] { take(request_); });
    }
  }

  void mark(Mark mark) {
    if (!request_.has_timed_part || request_.step != Step::call || (mark == Mark::start && started_ns_ != 0))
      return;
    cudaDeviceSynchronize();  // An error stays for the end of the call.
    if (!on_real_gpu()) {
      send({.mark = mark});
      receive();
    }
    (mark == Mark::start ? started_ns_ : stopped_ns_) = nanoseconds();
  }

  // Whether main() has returned or called exit().
  void end_program() {
    if (std::exchange(program_, 0) != ::getpid()) return;
    answer([&] { end_call(); });
    receive();
  }

 private:
  bool receive() {
    return TEMP_FAILURE_RETRY(::recv(socket_descriptor, &request_, sizeof request_, 0)) == sizeof request_;
  }

  void send(Reply reply) const {
    reply.ticket = request_.ticket;
    TEMP_FAILURE_RETRY(::send(socket_descriptor, &reply, sizeof reply, MSG_NOSIGNAL));
  }

  template <typename Work>
  void answer(Work work) {
    try {
      work();
    } catch (const CudaFailure& failure) {
      reply_.error = describe(failure.status, reply_);
    }
    if (request_.step == Step::call) std::fflush(stdout);
    send(reply_);
  }

  void take(const StepRequest& request) {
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
      case Step::call:
        begin_call();
        if (request.calls_main) run_program();
        warpgrade_call(buffers_.arguments());
        return end_call();
      case Step::collect: return buffers_.collect();
    }
  }

  void begin_call() {
    if (request_.timed) {
      buffers_.reveal_inputs();
      reply_.probe_ns = flusher_.flush();
    }
    meter.transfer_ns = started_ns_ = stopped_ns_ = 0;
    meter.running = request_.timed && request_.transfers_are_free;
    // What earlier calls never freed is no reason to fail this one.
    allowance().begin_call(request_.device_bytes + allowance().held());
    begun_ns_ = nanoseconds();
  }

  void end_call() {
    meter.running = false;
    const cudaError_t status = cudaDeviceSynchronize();
    const std::int64_t end = nanoseconds();
    reply_.call_ns = end - begun_ns_;
    reply_.transfer_ns = meter.transfer_ns;
    if (started_ns_ != 0) reply_.transfer_ns += started_ns_ - begun_ns_;
    if (stopped_ns_ > started_ns_) reply_.transfer_ns += end - stopped_ns_;
    allowance().end_call();
    // Within exit(), the real runtime may have gone already.
    if (request_.calls_main && status == cudaErrorCudartUnloading) return;
    require(status);
    if (request_.timed) buffers_.seize_outputs();
    // The CPU device reports ignored errors itself, with their lines.
    if (on_real_gpu()) reply_.left_behind = describe(cudaGetLastError(), reply_);
  }

  [[noreturn]] void run_program();

  Buffers buffers_;
  CacheFlusher flusher_;
  StepRequest request_{};
  Reply reply_{};
  char* program_name_ = nullptr;
  pid_t program_ = 0;  // While its main() runs.
  std::int64_t begun_ns_ = 0;
  std::int64_t started_ns_ = 0;
  std::int64_t stopped_ns_ = 0;
};

// Off the stack, which student code is apt to overrun.
Harness& the_harness() {
  static Harness harness;
  return harness;
}

void Harness::run_program() {
  program_ = ::getpid();
  std::vector<char> text(std::max<off_t>(0, ::lseek(command_line_descriptor, 0, SEEK_END)));
  text.resize(std::max<ssize_t>(0, ::pread(command_line_descriptor, text.data(), text.size(), 0)));
  std::vector words{program_name_};
  for (std::size_t at = 0; at < text.size(); at += std::strlen(&text[at]) + 1) words.push_back(&text[at]);
  words.push_back(nullptr);
  std::atexit([] { the_harness().end_program(); });
  const int status = warpgrade_main(static_cast<int>(words.size()) - 1, words.data(), environ);
  end_program();
  std::exit(status);  // NOLINT(concurrency-mt-unsafe): as after any main().
}

}  // namespace

extern "C" void warpgrade_start_timing() { the_harness().mark(Mark::start); }
extern "C" void warpgrade_stop_timing() { the_harness().mark(Mark::stop); }
// The toolchain looks for a use of it.
extern "C" void warpgrade_drop_result() {}

}  // namespace warpgrade::harness

int main(int, char** words) { warpgrade::harness::the_harness().serve(words[0]); }
