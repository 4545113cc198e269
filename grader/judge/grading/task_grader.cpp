#include "judge/grading/task_grader.hpp"

#include <fmt/format.h>

#include "judge/execution/assessment.hpp"
#include "judge/grading/case_grader.hpp"
#include "judge/runtime/measurement.hpp"
#include "judge/runtime/modelling.hpp"

namespace warpgrade::judge {
namespace {

// Instruction budgets above which a data file is left to the GPU, and above which it needs one.
constexpr double budget_worth_a_gpu = 1e10;
constexpr double budget_needing_a_gpu = 4e12;

bool is_unsupported(const CaseResult& outcome) {
  return has_kind(outcome.findings, FindingKind::unsupported);
}

class TaskGrader {
 public:
  TaskGrader(const Session& session, const Oracle& oracle, const toolchain::Build& build, const Inputs* given,
             const Progress& progress, TaskResult& result)
      : session_(session),
        oracle_(oracle),
        task_(oracle.task()),
        build_(build),
        progress_(progress),
        result_(result),
        cases_(session, oracle, build, given) {
    if (!build.gpu_program.empty()) gpu_.emplace(session, task_, build);
    const double budget = given != nullptr ? static_cast<double>(task_.budget(given->scalars)) : 0;
    gpu_alone_ = budget > (gpu_ ? budget_worth_a_gpu : budget_needing_a_gpu);
  }

  // Hidden cases come last, so that no process which has seen one has a say in what a student is shown.
  void run() {
    if (gpu_alone_ && !gpu_) throw GraderError("a data file of this size needs a GPU");
    if (gpu_alone_)
      result_.notices.emplace_back(
          "A file this large runs on the GPU alone, without the CPU device's checks.");
    run_cases(false);
    const Score so_far = score_task(result_, false);
    if (task_.timed && so_far.share > 0) {
      find_runtime();
    } else if (task_.timed && so_far.verdict != Verdict::not_graded) {
      result_.runtime = {.note = "Only a solution that earns correctness points is timed."};
    }
    try {
      if (so_far.verdict != Verdict::rule_violation) run_cases(true);
    } catch (const std::exception& error) {
      result_.hidden_failure = error.what();
    }
  }

 private:
  void run_cases(bool hidden) {
    std::vector<std::size_t> chosen;
    for (std::size_t index = 0; index < task_.cases.size(); ++index) {
      if (task_.cases[index].hidden == hidden) chosen.push_back(index);
    }
    for (const std::size_t index : chosen) {
      if (!hidden) progress_("check", index, chosen.size());
      if (!gpu_alone_) check_on_cpu(task_.cases[index], result_.cases[index]);
    }
    cases_.rest();
    if (!hidden) decide_on_gpu();
    for (const std::size_t index : chosen) {
      if (!hidden && gpu_) progress_("gpu", index, chosen.size());
      if (!result_.cases[index].finished) confirm_on_gpu(task_.cases[index], result_.cases[index]);
    }
  }

  void check_on_cpu(const Case& graded, CaseResult& outcome) {
    if (build_.cpu_program.empty()) {
      outcome.findings = build_.findings;
    } else {
      cases_.check_on_cpu(graded, outcome);
    }
    // A case that failed here has no need of the GPU, which an endless kernel would hold up.
    outcome.finished = !gpu_ || (has_error(outcome.findings) && !is_unsupported(outcome));
  }

  void decide_on_gpu() {
    result_.on_gpu = gpu_.has_value();
    if (gpu_ && cases_.most_shared_bytes() > session_.settings.gpu->shared_bytes_opt_in) {
      drop_gpu("it has less shared memory than the assignment's target, and than this solution asks for");
    }
  }

  void drop_gpu(const std::string& reason) {
    result_.notices.push_back("The GPU was not used: " + reason + ".");
    result_.on_gpu = false;
    gpu_.reset();
  }

  void confirm_on_gpu(const Case& graded, CaseResult& outcome) {
    CaseResult confirmed = outcome;
    if (is_unsupported(outcome)) {
      // Whatever else the CPU device said may follow from what it lacks.
      std::erase_if(confirmed.findings,
                    [](const Finding& it) { return it.kind != FindingKind::unsupported; });
      for (Finding& finding : confirmed.findings) finding.severity = Severity::advice;
      confirmed.provisional = true;
      confirmed.mismatch.reset();
    }
    try {
      if (gpu_ && !cases_.run_on_gpu(graded, *gpu_, !too_slow_, confirmed)) {
        too_slow_ = true;
        if (!graded.hidden)
          result_.notices.emplace_back("The large sizes took too long on the GPU, and were cut short.");
      }
    } catch (const GraderError& error) {
      session_.settings.deadline.check();
      if (session_.settings.gpu_demanded || session_.settings.staff || gpu_alone_ || graded.hidden) throw;
      drop_gpu(error.what());
    }
    if (gpu_) outcome = std::move(confirmed);
    outcome.finished = true;
  }

  void find_runtime() try {
    const RuntimeSource source = session_.settings.runtime;
    const bool measurable = gpu_ && can_measure(session_, task_);
    progress_("runtime", 0, 1);
    if (source == RuntimeSource::none) {
      result_.runtime.note = "The runtime was not asked for.";
    } else if (source != RuntimeSource::model && measurable) {
      result_.runtime = measure_runtime(session_, oracle_, build_, *gpu_);
      if (result_.runtime.runtime && leaves_points_to_gain(task_, *result_.runtime.runtime) &&
          !session_.settings.staff && !build_.cpu_program.empty()) {
        result_.runtime.findings = performance_advice(session_, oracle_, build_);
      }
    } else if (source == RuntimeSource::gpu) {
      result_.runtime.note =
          "This assignment's runtime points are measured on a GPU, which could not be done here.";
    } else if (build_.cpu_program.empty()) {
      result_.runtime.note = "The model needs the CPU device, which cannot run this solution.";
    } else {
      result_.runtime = model_runtime(session_, oracle_, build_);
    }
  } catch (const GraderError& error) {
    result_.runtime = {.open = true, .note = fmt::format("No runtime could be found: {}.", error.what())};
  }

  const Session& session_;
  const Oracle& oracle_;
  const Task& task_;
  const toolchain::Build& build_;
  const Progress& progress_;
  TaskResult& result_;
  CaseGrader cases_;
  std::optional<GpuRunner> gpu_;
  bool gpu_alone_ = false;
  bool too_slow_ = false;
};

}  // namespace

void grade_program(const Session& session, const Oracle& oracle, const toolchain::Build& build,
                   const Inputs* given, const Progress& progress, TaskResult& result) {
  TaskGrader(session, oracle, build, given, progress, result).run();
}

}  // namespace warpgrade::judge
