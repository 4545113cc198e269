#pragma once

#include <functional>

#include "judge/execution/arena.hpp"
#include "judge/execution/patience.hpp"
#include "judge/session/session.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::judge {

struct StepResult {
  enum class End { replied, died, garbled, out_of_patience };

  harness::Step step = harness::Step::start;
  End end = End::replied;
  harness::Reply reply{};
  sandbox::Outcome outcome;
  double seconds = 0;  // By the judge's clock.

  bool succeeded() const { return end == End::replied && reply.fault == harness::Fault::none; }
  std::string description() const;
  // Says what went wrong, for a step that did not succeed.
  Finding finding() const;
};

// A confined process of the harness and one submission's code.
class Program {
 public:
  // `command` needs only the executable and what is particular to the device.
  Program(sandbox::Command command, std::size_t arena_bytes, const Session& session);

  bool holds(std::size_t arena_bytes) const { return arena_bytes <= arena_.size(); }
  void lay_out(const Task& task, const Scalars& scalars, bool timed) {
    request_ = Arena::lay_out(task, scalars, timed);
    request_.device_bytes = device_bytes_;
    if (timed) arena_.provide_pages(request_);
  }
  void load(const Inputs& inputs, unsigned threads) { arena_.load(request_, inputs, threads); }
  // `excused` gives the seconds so far that are not the program's own. Unless it replies, the process is
  // ended.
  StepResult take(harness::Step step, const Patience& patience, const std::function<double()>& excused = {});

  void suspend() { process_->suspend(); }
  void resume() { process_->resume(); }
  void kill() { process_->kill(); }

  Outputs outputs() const { return arena_.outputs(request_); }
  std::string take_output() { return process_->take_output(); }

 private:
  // Whether the step is over.
  bool listen(StepResult& result);

  const Deadline& deadline_;
  Arena arena_;
  std::uint64_t fair_memory_bytes_;  // A machine that cannot spare this much is at fault, not the program.
  std::uint64_t device_bytes_;
  FileDescriptor socket_;
  std::optional<sandbox::Process> process_;
  harness::Request request_{};
  std::uint64_t ticket_ = 0;
};

}  // namespace warpgrade::judge
