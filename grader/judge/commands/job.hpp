#pragma once

#include <nlohmann/json.hpp>

#include "judge/grading/task_grader.hpp"

namespace warpgrade::judge {

// One task of one submission.
struct Job {
  const Task* task = nullptr;
  const Upload* upload = nullptr;
  std::vector<std::string> named;  // The files that go by the task's name.
  std::string failure;             // Why the caller could not have the task graded.
  const Inputs* given = nullptr;   // The data of the task's only case.
};

// Grades a job in two parts, so that every task's small cases can come before any task's large ones.
// Views are {"report": the task's entry in the report, "student_view": its entry there, in staff mode}.
class JobRun {
 public:
  JobRun(const GradingContext& context, Job job, Progress progress);

  void begin();
  // Between the two parts: what the small public cases have shown, as a task's entry in a student's report.
  nlohmann::json report_on_small_cases() const;
  // The views if nothing more were done.
  nlohmann::json abandoned() const;
  nlohmann::json finish();
  // The one that is graded, within the submission.
  const std::filesystem::path& file() const { return result_.file; }

 private:
  void build_and_check();
  void leave_unsure_zero_open();
  bool is_final(const nlohmann::json& views) const;

  const GradingContext& context_;
  const Job job_;
  const Progress progress_;
  TaskResult result_;
  bool has_code_;
  toolchain::Build build_;
  std::optional<Oracle> oracle_;
  std::optional<TaskGrader> grader_;
  std::vector<std::string> other_candidates_;  // Files that could be the task's work too.
  std::string cache_key_;
  nlohmann::json known_views_;
};

}  // namespace warpgrade::judge
