#pragma once

#include "judge/execution/cpu_checker.hpp"
#include "judge/execution/gpu_runner.hpp"
#include "judge/grading/rules.hpp"
#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {

// Runs single cases of one submission's program, and notes what they show.
class CaseGrader {
 public:
  // `given` replaces the data file of the task's only case.
  CaseGrader(const GradingContext& context, const Oracle& oracle, CpuChecker& cpu, RuleJudge& rules,
             const Inputs* given)
      : context_(context), oracle_(oracle), task_(oracle.task()), cpu_(cpu), rules_(rules), given_(given) {}

  // These take a case by its index in the task.
  void check_on_cpu(std::size_t index, CaseResult& result);
  // For a case that has passed at its small size.
  void check_large_on_cpu(std::size_t index, const std::function<void(double)>& on_progress,
                          CaseResult& result);
  // Also at the case's large size. Returns false if that had to be cut short.
  bool run_on_gpu(std::size_t index, GpuRunner& gpu, bool with_large, CaseResult& result);
  // A workload's `smaller` size, in place of a timed size that the CPU device does not run.
  CaseResult check_smaller_size(const Timed& timed);

  std::uint32_t most_shared_bytes() const { return most_shared_bytes_; }

 private:
  struct Size {
    Scalars scalars;
    std::uint64_t instructions = 0;
  };

  using Caller = std::function<CheckedCall(const Inputs&)>;

  void make_calls(const Case& graded, bool large, const Caller& caller, CaseResult& result);
  CheckedCall call_on_cpu(const Case& graded, std::size_t index, const Inputs& inputs, const CpuCall& setup);
  void throw_if_course_is_at_fault(const CallResult& call, const Inputs& inputs) const;

  const GradingContext& context_;
  const Oracle& oracle_;
  const Task& task_;
  CpuChecker& cpu_;
  RuleJudge& rules_;
  const Inputs* given_;
  std::map<std::size_t, Size> small_sizes_;
  int timeouts_ = 0;
  std::uint32_t most_shared_bytes_ = 0;
};

}  // namespace warpgrade::judge
