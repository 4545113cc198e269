#pragma once

#include "cpu_device/client/case.hpp"
#include "judge/diagnosis/chosen_case.hpp"
#include "judge/diagnosis/sizes.hpp"
#include "judge/grading/verdict.hpp"
#include "judge/runtime/outcome.hpp"
#include "judge/task/upload.hpp"
#include "judge/values/output_comparer.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::judge {

struct CaseResult {
  bool finished = false;  // Until then its points are open.
  bool provisional = false;
  std::vector<Finding> findings;
  // Errors that the task's policy lets cost only a share. Grading goes on past them.
  std::vector<Finding> tolerated;
  std::optional<Mismatch> mismatch;
  std::string printed;
  std::optional<double> ms;
  std::vector<ValueTable> values;
  // Of its small size, on the CPU device.
  std::optional<Scalars> scalars;
  std::vector<cpu_device::LaunchRequest> launch_requests;
};

// All that was found out about one task, hidden cases included.
struct TaskResult {
  explicit TaskResult(const Task& graded)
      : task(graded),
        file(graded.file),
        cases(graded.cases.size()),
        runtimes(graded.timed.size(), {.open = true}) {}

  const Task& task;
  std::filesystem::path root;
  std::filesystem::path file;
  std::string not_started;     // Why the task counts as not started.
  std::string failure;         // What kept the grader from finishing.
  std::string hidden_failure;  // The same in a hidden case, where it may quote the program.
  std::optional<UngradedReason> ungraded;
  std::vector<Flag> flags;
  std::map<std::string, std::string> file_hashes;
  std::map<std::string, std::string> staff_texts;  // Of the provided files, by their names in findings.
  std::string compiler_output;
  std::vector<Finding> build_findings;
  std::vector<CaseResult> cases;                  // One for each of the task's.
  std::optional<Condition> condition_of_failure;  // What tells the failing public cases from the others.
  std::vector<RuntimeOutcome> runtimes;           // One for each timed workload.
  bool on_gpu = false;
  bool quick = false;
  bool was_disturbed = false;  // The grader or the machine failed at the timed size.
  std::vector<std::string> notices;

  void note_files_of(const toolchain::Build& build) {
    for (const auto& [name, hash] : build.file_hashes) file_hashes[name] = hash;
    for (const auto& [name, text] : build.texts) {
      if (!build.file_hashes.contains(name)) staff_texts[name] = text;
    }
  }
};

// Of a case or a workload.
std::vector<Finding> all_findings(const auto& outcome) {
  std::vector<Finding> all = outcome.tolerated;
  all.insert(all.end(), outcome.findings.begin(), outcome.findings.end());
  return all;
}

struct CaseScore {
  std::size_t index;
  Verdict verdict;
  double points;
};

struct Score {
  Verdict verdict = Verdict::passed;
  std::vector<CaseScore> cases;
  double share = 0;                    // Of the correctness points.
  std::vector<double> runtime_points;  // By workload.
  double points = 0;
  double open_points = 0;
  double hidden_points = 0;
};

// The verdict that leaves a task no points whatever its cases did, or else `passed`.
Verdict forfeit_of(const TaskResult& result);

// Without `with_hidden`, nothing in the score depends on a hidden case.
Score score_task(const TaskResult& result, bool with_hidden);

}  // namespace warpgrade::judge
