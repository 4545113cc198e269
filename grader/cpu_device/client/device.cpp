#include "cpu_device/client/device.hpp"

#include <sys/socket.h>

#include <cstdlib>

#include "common/channels.hpp"
#include "common/grader_error.hpp"
#include "common/memory.hpp"
#include "cpu_device/client/control.hpp"
#include "cpu_device/client/validation.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::cpu_device {

namespace {

// A device that has closed its socket is ending, and how it ends tells why.
constexpr std::chrono::seconds wait_after_failure(2);
// An idle one ends at once, so a longer wait would only hold up grading.
constexpr std::chrono::milliseconds wait_after_work(200);

}  // namespace

struct Device::State {
  FileDescriptor control;
  FileDescriptor program;
  FileDescriptor status_file = shareable_memory("status", sizeof(DeviceStatus));
  Memory status{sizeof(DeviceStatus), PROT_READ, MAP_SHARED, status_file.get()};
  std::optional<sandbox::Process> process;

  [[noreturn]] void fail() {
    const sandbox::Outcome outcome = process->finish_within(wait_after_failure);
    throw GraderError("the CPU device " + sandbox::describe(outcome) + " " + process->take_output());
  }

  template <class Answer = CaseRecord>
  Answer ask(const control::Message& message) {
    Answer answer;
    if (!control::send(control.get(), message) || !control::receive(control.get(), answer)) fail();
    validate(answer);
    return answer;
  }
};

Device::Device(const DeviceOptions& options) : state_(std::make_unique<State>()) {
  auto [our_control, its_control] = connected_sockets(SOCK_STREAM);
  auto [program, its_program] = connected_sockets(SOCK_STREAM);
  state_->control = std::move(our_control);
  state_->program = std::move(program);

  sandbox::Command command{.arguments = {options.executable.string()},
                           .descriptors = {{device_channel_descriptor, its_program.get()},
                                           {control::channel_descriptor, its_control.get()},
                                           {control::status_descriptor, state_->status_file.get()}}};
  if (const char* simd = std::getenv("WARPGRADE_SIMD")) command.environment["WARPGRADE_SIMD"] = simd;
#ifdef __SANITIZE_ADDRESS__
  command.readable = {"/proc"};
  command.environment["ASAN_OPTIONS"] = "detect_leaks=0";  // That check needs ptrace.
#endif
  // The checks take a multiple of the program's memory, and pinned memory is files.
  command.limits.memory_bytes = 4 * options.target.memory_bytes + (std::uint64_t{1} << 30);
  command.limits.file_bytes = 2 * options.target.memory_bytes;
  state_->process.emplace(command);
  its_control.reset();
  if (!control::send(state_->control.get(), options)) state_->fail();
}

// An idle device ends by itself once its channel closes, and its use of the machine is then accounted to us.
Device::~Device() {
  state_->control.reset();
  try {
    state_->process->wait_for(wait_after_work);
  } catch (const GraderError&) {  // NOLINT(bugprone-empty-catch): its work is done, however it ended.
  }
}

FileDescriptor Device::take_program_channel() { return std::move(state_->program); }

// Waiting for the answer keeps the program's first call from overtaking the message.
void Device::begin_case(const CaseOptions& options) { state_->ask({control::Message::begin_case, options}); }

CaseRecord Device::finish_case() { return state_->ask({control::Message::finish_case}); }

HostActivity Device::take_activity() { return state_->ask<HostActivity>({control::Message::take_activity}); }

const DeviceStatus& Device::status() const { return *state_->status.as<DeviceStatus>(); }

const sandbox::Process& Device::process() const { return *state_->process; }

}  // namespace warpgrade::cpu_device
