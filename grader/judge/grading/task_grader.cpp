#include "judge/grading/task_grader.hpp"

#include <fmt/format.h>

#include "judge/diagnosis/explanation.hpp"
#include "judge/runtime/measurement.hpp"
#include "judge/runtime/modelling.hpp"

namespace warpgrade::judge {
namespace {

// The instruction budget above which a data file is left to a GPU, if there is one.
constexpr double budget_worth_a_gpu = 1e10;

bool is_unsupported(const CaseResult& outcome) {
  return has_kind(outcome.findings, FindingKind::unsupported);
}

}  // namespace

TaskGrader::TaskGrader(const Session& session, const Oracle& oracle, const toolchain::Build& build,
                       const Inputs* given, const Progress& progress, TaskResult& result)
    : session_(session),
      oracle_(oracle),
      task_(oracle.task()),
      build_(build),
      progress_(progress),
      result_(result),
      cpu_(session, oracle, build),
      rules_(session.assignment, task_),
      cases_(session, oracle, cpu_, rules_, given) {
  if (!build.gpu_program.empty()) gpu_.emplace(session, task_, build);
  result_.on_gpu = gpu_.has_value();
  if (given == nullptr) return;
  gpu_alone_ = gpu_ ? static_cast<double>(task_.budget(given->scalars)) > budget_worth_a_gpu
                    : task_.is_too_large_for_cpu(given->scalars);
}

void TaskGrader::check_small_cases() {
  if (gpu_alone_ && !gpu_) throw GraderError("a data file of this size needs a GPU");
  if (gpu_alone_)
    result_.notices.emplace_back("A file this large runs on the GPU alone, without the CPU device's checks.");
  check_small_sizes(false);
  cpu_.restart();
  explain_failures(session_, oracle_, build_, result_);
}

// Hidden cases come last, so that no process which has seen one has a say in what a student is shown.
void TaskGrader::finish() {
  check_large_sizes(false);
  confirm_on_gpu(false);
  if (task_.timed) grade_timed_size();
  // In a quick or disturbed run, a designated call that is right may just not have been made.
  if (const auto breach = rules_.judge_substitute();
      breach && !session_.settings.quick && !result_.was_disturbed) {
    std::vector<Finding>& findings = result_.cases[breach->case_index].findings;
    findings.insert(findings.end(), breach->findings.begin(), breach->findings.end());
  }
  revise_explanation(result_);
  if (is_forfeit()) return;
  try {
    check_small_sizes(true);
    check_large_sizes(true);
    confirm_on_gpu(true);
  } catch (const std::exception& error) {
    result_.hidden_failure = error.what();
  }
}

std::vector<std::size_t> TaskGrader::cases_that_are(bool hidden) const {
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < task_.cases.size(); ++index) {
    if (task_.cases[index].hidden == hidden) chosen.push_back(index);
  }
  return chosen;
}

bool TaskGrader::is_forfeit() const { return forfeit_of(result_) != Verdict::passed; }

void TaskGrader::check_small_sizes(bool hidden) {
  const std::vector<std::size_t> chosen = cases_that_are(hidden);
  for (const std::size_t index : chosen) {
    if (!hidden) progress_("check", static_cast<double>(index), static_cast<double>(chosen.size()));
    CaseResult& outcome = result_.cases[index];
    if (build_.cpu_program.empty()) {
      outcome.findings = build_.findings;
    } else if (!gpu_alone_) {
      cases_.check_on_cpu(index, outcome);
    }
    // A case that failed has no need of its large size, or of the GPU, which an endless kernel would hold up.
    const bool has_large = task_.cases[index].large && !session_.settings.quick;
    outcome.finished = is_unsupported(outcome) ? !gpu_ : has_error(outcome.findings) || !(has_large || gpu_);
  }
}

void TaskGrader::check_large_sizes(bool hidden) {
  std::vector<std::size_t> chosen = cases_that_are(hidden);
  std::erase_if(chosen, [&](std::size_t index) {
    return !task_.cases[index].large || session_.settings.quick || has_error(result_.cases[index].findings);
  });
  for (std::size_t done = 0; done < chosen.size() && !is_forfeit(); ++done) {
    const auto on_progress = [&](double share) {
      if (!hidden) progress_("large", static_cast<double>(done) + share, static_cast<double>(chosen.size()));
    };
    on_progress(0);
    CaseResult& outcome = result_.cases[chosen[done]];
    cases_.check_large_on_cpu(chosen[done], on_progress, outcome);
    outcome.finished = !gpu_ || (has_error(outcome.findings) && !is_unsupported(outcome));
  }
  cpu_.restart();
}

void TaskGrader::drop_gpu(const std::string& reason) {
  result_.notices.push_back("The GPU was not used: " + reason + ".");
  result_.on_gpu = false;
  gpu_.reset();
}

void TaskGrader::drop_gpu_if_unfit() {
  if (gpu_ && cases_.most_shared_bytes() > session_.settings.gpu->shared_bytes_opt_in) {
    drop_gpu("it has less shared memory than the assignment's target, and than this solution asks for");
  } else if (gpu_ && cpu_.needs_zeroed_memory()) {
    drop_gpu("this solution counts on new memory holding zeros, which only the CPU device can promise");
  }
}

void TaskGrader::confirm_on_gpu(bool hidden) {
  drop_gpu_if_unfit();
  const std::vector<std::size_t> chosen = cases_that_are(hidden);
  for (const std::size_t index : chosen) {
    if (result_.cases[index].finished || is_forfeit()) continue;
    if (!hidden && gpu_) progress_("gpu", static_cast<double>(index), static_cast<double>(chosen.size()));
    confirm_on_gpu(index, result_.cases[index]);
  }
}

void TaskGrader::confirm_on_gpu(std::size_t index, CaseResult& outcome) {
  const bool hidden = task_.cases[index].hidden;
  CaseResult confirmed = outcome;
  if (is_unsupported(outcome)) {
    // Whatever else the CPU device said may follow from what it lacks.
    std::erase_if(confirmed.findings, [](const Finding& it) { return it.kind != FindingKind::unsupported; });
    for (Finding& finding : confirmed.findings) finding.severity = Severity::advice;
    confirmed.provisional = true;
    confirmed.mismatch.reset();
  }
  try {
    if (gpu_ && !cases_.run_on_gpu(index, *gpu_, !too_slow_ && !session_.settings.quick, confirmed)) {
      too_slow_ = true;
      if (!hidden)
        result_.notices.emplace_back("The large sizes took too long on the GPU, and were cut short.");
    }
  } catch (const GraderError& error) {
    session_.settings.deadline.check();
    if (session_.settings.gpu_demanded || session_.settings.staff || gpu_alone_ || hidden) throw;
    drop_gpu(error.what());
  }
  if (gpu_) outcome = std::move(confirmed);
  outcome.finished = true;
}

// This part is the same on every machine, since the rules that it judges decide correctness points.
RuntimeOutcome TaskGrader::check_timed_size_on_cpu() {
  if (build_.cpu_program.empty())
    return {.open = true, .note = "The model needs the CPU device, which cannot run this solution."};
  RuntimeOutcome outcome{.open = true, .note = "The timed size is too large for the CPU device."};
  bool was_run = false;
  if (!session_.assignment.leaves_timed_size_to_gpu(task_)) {
    ModelledRun modelled = model_runtime(session_, oracle_, build_, cpu_, progress_);
    outcome = std::move(modelled.outcome);
    was_run = modelled.run.end != TimedRun::End::too_slow;
    for (const RuleJudge::Launches& launches : modelled.run.right_calls) {
      const std::vector<Finding> broken = rules_.judge(task_.timed->at, launches);
      outcome.findings.insert(outcome.findings.end(), broken.begin(), broken.end());
    }
  }
  if (!was_run && task_.timed->smaller && !session_.settings.quick) {
    CaseResult smaller = cases_.check_smaller_size();
    cpu_.restart();
    if (has_error(smaller.findings) && !is_unsupported(smaller) &&
        !has_kind(smaller.findings, FindingKind::timeout))
      outcome = {.findings = std::move(smaller.findings), .mismatch = smaller.mismatch};
  }
  if (!has_error(outcome.findings)) return outcome;
  std::erase_if(outcome.findings, [](const Finding& it) { return it.kind == FindingKind::performance; });
  return {.note = "The timed case failed.",
          .findings = std::move(outcome.findings),
          .mismatch = outcome.mismatch};
}

void TaskGrader::grade_timed_size() {
  const RuntimeSource source = session_.settings.runtime;
  const Score so_far = score_task(result_, false);
  RuntimeOutcome& runtime = result_.runtime;
  if (so_far.share == 0) {
    if (so_far.verdict != Verdict::not_graded)
      runtime = {.note = "Only a solution that earns correctness points is timed."};
    return;
  }
  if (source == RuntimeSource::none) {
    runtime.note = "The runtime was not asked for.";
    return;
  }
  try {
    RuntimeOutcome modelled = check_timed_size_on_cpu();
    drop_gpu_if_unfit();
    const bool must_be_modelled =
        source == RuntimeSource::model || session_.settings.quick || cpu_.needs_zeroed_memory();
    if (has_error(modelled.findings) || must_be_modelled) {
      runtime = std::move(modelled);
    } else if (gpu_ && can_measure(session_, task_)) {
      progress_("runtime", 0, 1);
      runtime = measure_runtime(session_, oracle_, *gpu_, modelled.runtime);
      if (runtime.runtime &&
          task_.timed->curve.share_at(runtime.runtime->ms / runtime.runtime->reference_ms) < 1)
        runtime.findings = std::move(modelled.findings);
    } else if (source == RuntimeSource::gpu) {
      runtime.note = "This assignment's runtime points are measured on a GPU, which could not be done here.";
    } else {
      runtime = std::move(modelled);
    }
  } catch (const GraderError& error) {
    result_.was_disturbed = true;
    runtime = {.open = true, .note = fmt::format("No runtime could be found: {}.", error.what())};
  }
}

}  // namespace warpgrade::judge
