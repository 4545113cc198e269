// judge/grading: runs a task's cases and rules in order, and turns their findings into verdicts and points.
// It may use every folder of the judge but report/ and commands/.
#pragma once

#include "judge/context/progress.hpp"
#include "judge/grading/case_grader.hpp"

namespace warpgrade::judge {

// Runs a built task's cases on each device, and finds its runtime. A GraderError leaves the result as far as
// it got.
class TaskGrader {
 public:
  // `given` is the data of the task's only case.
  TaskGrader(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
             const Inputs* given, const Progress& progress, TaskResult& result);

  // The public cases at their small sizes, on the CPU device. They take a moment, and show most faults.
  void check_small_cases();
  // All the rest: large sizes, the GPU, the timed size and the hidden cases.
  void finish();

 private:
  std::vector<std::size_t> cases_that_are(bool hidden) const;
  bool is_forfeit() const;
  void check_small_sizes(bool hidden);
  void check_large_sizes(bool hidden);
  void confirm_on_gpu(bool hidden);
  void confirm_on_gpu(std::size_t index, CaseResult& outcome);
  void drop_gpu(const std::string& reason);
  void drop_gpu_if_unfit();
  RuntimeOutcome grade_timed_size(const Timed& timed);
  RuntimeOutcome find_runtime(const Timed& timed, RuntimeOutcome modelled);
  RuntimeOutcome check_timed_size_on_cpu(const Timed& timed);

  const GradingContext& context_;
  const Oracle& oracle_;
  const Task& task_;
  const toolchain::Build& build_;
  const Progress& progress_;
  TaskResult& result_;
  CpuChecker cpu_;
  RuleJudge rules_;
  CaseGrader cases_;
  std::optional<GpuRunner> gpu_;
  bool gpu_alone_ = false;
  bool too_slow_ = false;
};

}  // namespace warpgrade::judge
