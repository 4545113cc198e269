#pragma once

#include "judge/execution/call_result.hpp"
#include "judge/execution/program.hpp"
#include "judge/session/session.hpp"

namespace warpgrade::judge {

enum class Purpose {
  checking,
  timing,
  // For a time that counts, of a program that could start work on its inputs while it waits for its turn.
  guarded_timing,
};

// Calls a program's function on the session's GPU, which it has to itself for the length of each call.
// Calls share their process, until a fault costs it. A GPU that does not work is a GraderError.
class GpuRunner {
 public:
  // A program that `needs_toolkit` is our own, and may read the vendor's libraries wherever they are.
  GpuRunner(const Session& session, const Task& task, const toolchain::Build& build,
            bool needs_toolkit = false);

  CallResult call(const Inputs& inputs, double seconds, Purpose purpose);
  // The next call starts a new process.
  void restart() { reusable_ = false; }

 private:
  StepResult take_steps(const Inputs& inputs, double seconds, Purpose purpose, CallResult& result);
  Outputs snapshot(const Scalars& scalars);

  const Session& session_;
  const Task& task_;
  sandbox::Command command_;
  std::optional<Program> program_;
  bool reusable_ = false;
  std::vector<Memory> snapshots_;
};

}  // namespace warpgrade::judge
