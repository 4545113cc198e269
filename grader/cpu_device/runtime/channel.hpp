// The stand-in for the CUDA runtime, linked with student code. Each CUDA function is a call to the server. It
// holds nothing that decides a grade: the device checks every call.
// May use: hardware, ir, memory, common.
#pragma once

#include <cuda_runtime_api.h>

#include <mutex>
#include <string_view>

#include "common/file_descriptor.hpp"
#include "cpu_device/memory/address_map.hpp"
#include "cpu_device/runtime/metering.hpp"
#include "cpu_device/runtime/protocol.hpp"

namespace warpgrade::cpu_device::runtime {

using protocol::Call;

// What travels with a call besides its arguments.
struct Attachments {
  std::string_view payload;
  void* answer = nullptr;  // Has room for the reply's payload.
  FileDescriptor* file = nullptr;
  const protocol::Stack* stack = nullptr;  // Null for the caller's own.
};

struct Result {
  cudaError_t error;
  protocol::Values values;

  bool failed() const { return error != cudaSuccess; }
};

// A failure also becomes the thread's last error. Work that is not ready is none.
Result ask(const char* function, Call call, const protocol::Arguments& arguments,
           const Attachments& attachments = {});
// Fails a call that the device need not see, and has the device note that.
cudaError_t refuse(const char* function, cudaError_t error, std::string_view why);
cudaError_t refuse_null(const char* function);
cudaError_t& last_error();
// Needs the mutex.
std::uint64_t calls_answered();

// Fills `stack` frame by frame, so that a wrecked stack still leaves its innermost frames.
void capture_stack(protocol::Stack& stack);

// Guards the socket and all of the stand-in's tables. Recursive, since a signal handler takes it too.
std::recursive_mutex& runtime_mutex();

// Never destroyed: the program's own constructors and destructors may call CUDA.
template <class T>
T& never_destroyed() {
  static T& object = *new T;
  return object;
}

inline std::uint64_t number(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

// Device, pinned and managed memory, as opposed to what the host allocated by itself.
inline bool belongs_to_device(const void* pointer) { return address_map::is_slot(number(pointer) >> 32); }

// Stores a call's first value, for the many functions that return one through a pointer.
template <class T>
cudaError_t ask_for(T* value, const char* function, Call call, const protocol::Arguments& arguments) {
  if (value == nullptr) return refuse_null(function);
  const Result result = ask(function, call, arguments);
  if (!result.failed()) *value = (T)result.values[0];
  return result.error;
}

template <class T, class Known>
cudaError_t give(T* value, const char* function, Known known) {
  if (value == nullptr) return refuse_null(function);
  *value = known;
  return cudaSuccess;
}

}  // namespace warpgrade::cpu_device::runtime
