#pragma once

#include "judge/execution/cpu_runner.hpp"
#include "judge/execution/gpu_runner.hpp"
#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {

// Runs single cases of one submission's program, and notes what they show.
class CaseGrader {
 public:
  // `given` replaces the data file of the task's only case.
  CaseGrader(const Session& session, const Oracle& oracle, const toolchain::Build& build, const Inputs* given)
      : session_(session), oracle_(oracle), task_(oracle.task()), build_(build), given_(given) {}

  void check_on_cpu(const Case& graded, CaseResult& result);
  // Also at the case's large size. Returns false if that had to be cut short.
  bool run_on_gpu(const Case& graded, GpuRunner& gpu, bool with_large, CaseResult& result);
  // Frees the CPU device's memory. The next case starts new processes.
  void rest() { cpu_.reset(); }

  std::uint32_t most_shared_bytes() const { return most_shared_bytes_; }

 private:
  using Caller = std::function<CallResult(const Inputs&)>;

  void make_calls(const Case& graded, const Caller& caller, CaseResult& result);
  std::uint64_t seed_of(const Case& graded, int call) const;
  // A program that hangs in every case must not take the whole of every limit. Usual ones need a few
  // thousandths.
  double leniency() const { return timeouts_ == 0 ? 1 : timeouts_ < 3 ? 0.25 : 0.03; }
  double host_leniency() const { return std::max(leniency(), 0.1); }

  const Session& session_;
  const Oracle& oracle_;
  const Task& task_;
  const toolchain::Build& build_;
  const Inputs* given_;
  std::optional<CpuRunner> cpu_;
  int timeouts_ = 0;
  std::uint32_t most_shared_bytes_ = 0;
};

}  // namespace warpgrade::judge
