#include "cpu_device/runtime/channel.hpp"

#include <sys/socket.h>
#include <unwind.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

#include "cpu_device/runtime/hooks.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

[[noreturn]] void abandon_program() {
  std::perror("The CPU device does not answer");
  std::fflush(stdout);
  _exit(70);
}

void send_all(const void* data, std::size_t bytes) {
  for (const auto* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(device_channel_descriptor, next, bytes, MSG_NOSIGNAL));
    if (sent <= 0) abandon_program();
    next += sent;
    bytes -= sent;
  }
}

void receive_all(void* data, std::size_t bytes, FileDescriptor* file = nullptr) {
  for (iovec rest{data, bytes}; rest.iov_len > 0;) {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr message{
        .msg_iov = &rest, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    const ssize_t received = TEMP_FAILURE_RETRY(recvmsg(device_channel_descriptor, &message, 0));
    if (received <= 0) abandon_program();
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
      int descriptor = -1;
      std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
      FileDescriptor passed(descriptor);
      if (file != nullptr) *file = std::move(passed);
    }
    rest = {static_cast<char*>(rest.iov_base) + received, rest.iov_len - received};
  }
}

void send_call(protocol::CallHeader header, std::string_view payload) {
  header.thread = number(&last_error());
  header.payload_bytes = payload.size();
  header.runtime_nanoseconds = runtime_nanoseconds();
  send_all(&header, sizeof header);
  send_all(payload.data(), payload.size());
}

// The program's memory is reached by plain copies, so that a stale pointer is a crash of the program's.
void run_upcall(const protocol::ReplyHeader& reply) {
  auto* const address = reinterpret_cast<char*>(reply.values[0]);
  std::string bytes(reply.payload_bytes, '\0');
  receive_all(bytes.data(), bytes.size());
  if (reply.upcall == protocol::Upcall::call_function) {
    const ProgramWork work;
    reinterpret_cast<cudaHostFn_t>(reply.values[0])(reinterpret_cast<void*>(reply.values[1]));
  } else if (reply.upcall == protocol::Upcall::read_memory) {
    bytes.assign(address, reply.values[1]);
  } else {
    bytes.copy(address, bytes.size());
    bytes.clear();
  }
  send_call({.call = Call::upcall_done}, bytes);
}

protocol::ReplyHeader await_reply(FileDescriptor* file) {
  for (;;) {
    protocol::ReplyHeader reply{};
    receive_all(&reply, sizeof reply, file);
    if (reply.output_bytes > 0) {
      std::string output(reply.output_bytes, '\0');
      receive_all(output.data(), output.size());
      std::fwrite(output.data(), 1, output.size(), stdout);
    }
    if (reply.upcall == protocol::Upcall::none) return reply;
    run_upcall(reply);
  }
}

std::uint64_t answered_calls = 0;

// Launches that nobody waited for still run and print.
[[gnu::destructor]] void finish_queued_work() { ask("exit", Call::finish, {}); }

}  // namespace

std::recursive_mutex& runtime_mutex() {
  static constinit std::recursive_mutex mutex;
  return mutex;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

std::uint64_t calls_answered() { return answered_calls; }

void capture_stack(protocol::Stack& stack) {
  const RuntimeWork work;
  struct Walk {
    protocol::Stack& stack;
    std::size_t depth = 0;
  } walk{stack};
  stack = {};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        auto& [stack, depth] = *static_cast<Walk*>(state);
        int interrupted = 0;
        const std::uint64_t address = _Unwind_GetIPInfo(frame, &interrupted);
        // A return address may belong to the line after its call.
        if (address != 0) stack[depth++] = interrupted != 0 ? address : address - 1;
        return depth < stack.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
}

Result ask(const char* function, Call call, const protocol::Arguments& arguments,
           const Attachments& attachments) {
  const RuntimeWork work;
  protocol::CallHeader header{.call = call, .arguments = arguments};
  std::string_view(function).copy(header.function.data(), header.function.size());
  if (attachments.stack != nullptr) {
    header.stack = *attachments.stack;
  } else {
    capture_stack(header.stack);
  }

  const std::lock_guard lock(runtime_mutex());
  send_call(header, attachments.payload);
  const protocol::ReplyHeader reply = await_reply(attachments.file);
  ++answered_calls;
  receive_all(attachments.answer, reply.payload_bytes);

  const auto error = static_cast<cudaError_t>(reply.status);
  if (error != cudaSuccess && error != cudaErrorNotReady) last_error() = error;
  return {error, reply.values};
}

cudaError_t refuse(const char* function, cudaError_t error, std::string_view why) {
  return ask(function, Call::refuse, {error}, {.payload = why}).error;
}

cudaError_t refuse_null(const char* function) {
  return refuse(function, cudaErrorInvalidValue, "the pointer for its result is null");
}

}  // namespace warpgrade::cpu_device::runtime
