// judge/execution: makes one call of a built program, on the CPU device or a GPU, within its limits, and
// checks what comes back. It may use values/, task/, context/, the harness's protocol, the sandbox and the
// CPU device's client, and diagnosis/ to word its findings.
#pragma once

#include <functional>

#include "cpu_device/client/device.hpp"
#include "judge/context/context.hpp"
#include "judge/execution/arena.hpp"
#include "judge/execution/call_result.hpp"
#include "judge/execution/invocation.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::judge {

struct StepResult {
  // Only a whole program is `finished`, by exiting with 0.
  enum class End { replied, finished, died, garbled, out_of_time };

  harness::Step step = harness::Step::start;
  bool of_program = false;
  End end = End::replied;
  harness::Reply reply{};
  sandbox::Outcome outcome;
  double seconds = 0;  // By the judge's clock.
  HostTime host_time;  // Of a metered call.

  bool succeeded() const {
    return end == End::finished || (end == End::replied && reply.error == harness::StepError::none);
  }
  std::string description() const;
  // Says what went wrong, for a step that did not succeed.
  Finding finding() const;
};

struct StepLimits {
  double seconds = 0;  // Of the program's own time, so that a busy machine ends no program.
  const cpu_device::Device* device = nullptr;
  double device_seconds = 0;  // Of its processor time. A device that needs more is at fault itself.
  std::function<void()> while_waiting;
  // The program waits meanwhile. The time is its own, since the step began.
  std::function<void(harness::Mark, const HostTime&)> at_mark;
};

// A confined process of the harness and one submission's code.
class Program {
 public:
  // `command` needs only the executable and what is particular to the device.
  // A whole program is started with the `inputs`, and serves for that one call.
  Program(sandbox::Command command, const Task& task, const Inputs& inputs, const GradingContext& context);

  bool holds(std::size_t arena_bytes) const { return arena_bytes <= arena_.size(); }
  void lay_out(const Task& task, const Scalars& scalars, bool timed, bool metered = false);
  void load(const Inputs& inputs, unsigned threads) { arena_.load(request_, inputs, threads); }
  // Unless it replies, the process is ended. One that the machine has ended or stopped is a GraderError.
  StepResult take(harness::Step step, const StepLimits& limits);

  void suspend() { process_->suspend(); }
  void resume() { process_->resume(); }
  void kill() { process_->kill(); }
  double seconds_kept_waiting() const { return process_->seconds_kept_waiting(); }

  // Notes what the call has printed and, if it returned, its results.
  void hand_over(CallResult& result);

 private:
  void send_request() const;
  // Whether the step is over.
  bool listen(std::chrono::microseconds time, StepResult& result);
  bool is_readable_within(std::chrono::microseconds time) const;

  const Deadline& deadline_;
  Arena arena_;
  std::uint64_t fair_memory_bytes_;  // A machine that cannot spare this much is at fault, not the program.
  std::uint64_t device_bytes_;
  FileDescriptor socket_;
  std::optional<Invocation> invocation_;
  std::optional<sandbox::Process> process_;
  bool has_finished_ = false;
  harness::StepRequest request_{};
  std::uint64_t ticket_ = 0;
};

}  // namespace warpgrade::judge
