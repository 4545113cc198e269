#pragma once

#include "judge/context/context.hpp"
#include "judge/context/gpu_lock.hpp"
#include "judge/execution/call_result.hpp"
#include "judge/execution/program.hpp"

namespace warpgrade::judge {

enum class Purpose { checking, timing };

// Calls a program's function on the request's GPU, which it has to itself for the length of each call.
// Calls share their process, until a fault costs it. A GPU that does not work is a GraderError.
// Between calls the process is suspended: it can neither work early or late, nor disturb another's turn.
class GpuRunner {
 public:
  // A program that `needs_toolkit` is our own, and may read the vendor's libraries wherever they are.
  GpuRunner(const GradingContext& context, const Task& task, const toolchain::Build& build,
            bool needs_toolkit = false);
  GpuRunner(const GpuRunner&) = delete;
  GpuRunner& operator=(const GpuRunner&) = delete;
  ~GpuRunner();

  CallResult call(const Inputs& inputs, double seconds, Purpose purpose);
  // The next call starts a new process.
  void restart() { reusable_ = false; }

 private:
  GpuLock lock_for(GpuUse use) const { return {*context_.settings.gpu, use, context_.settings.deadline}; }
  void start_program(const Inputs& inputs);
  void end_program();
  StepResult reserve();
  StepResult take_turn(double seconds, CallResult& result);
  StepResult take_steps(double seconds, CallResult& result);

  const GradingContext& context_;
  const Task& task_;
  sandbox::Command command_;
  std::optional<Program> program_;
  bool reusable_ = false;
};

}  // namespace warpgrade::judge
