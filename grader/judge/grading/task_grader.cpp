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

TaskGrader::TaskGrader(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
                       const Inputs* given, const Progress& progress, TaskResult& result)
    : context_(context),
      oracle_(oracle),
      task_(oracle.task()),
      build_(build),
      progress_(progress),
      result_(result),
      cpu_(context, oracle, build),
      rules_(task_),
      cases_(context, oracle, cpu_, rules_, given) {
  if (!build.gpu_program.empty()) gpu_.emplace(context, task_, build);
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
  explain_failures(context_, oracle_, build_, result_);
}

// Hidden cases come last, so that no process which has seen one has a say in what a student is shown.
void TaskGrader::finish() {
  check_large_sizes(false);
  confirm_on_gpu(false);
  for (const Timed& timed : task_.timed) result_.runtimes[timed.number] = grade_timed_size(timed);
  // In a quick or disturbed run, a designated call that is right may just not have been made.
  if (const auto breach = rules_.judge_substitute();
      breach && !context_.settings.quick && !result_.was_disturbed) {
    CaseResult& judged = result_.cases[breach->case_index];
    rules_.file(breach->findings, judged.findings, judged.tolerated);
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
    const bool has_large = task_.cases[index].large && !context_.settings.quick;
    outcome.finished = is_unsupported(outcome) ? !gpu_ : has_error(outcome.findings) || !(has_large || gpu_);
  }
}

void TaskGrader::check_large_sizes(bool hidden) {
  std::vector<std::size_t> chosen = cases_that_are(hidden);
  std::erase_if(chosen, [&](std::size_t index) {
    return !task_.cases[index].large || context_.settings.quick || has_error(result_.cases[index].findings);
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
  if (gpu_ && cases_.most_shared_bytes() > context_.settings.gpu->shared_bytes_opt_in) {
    drop_gpu(
        "this solution needs more shared memory than this GPU has, though the assignment's target has "
        "enough");
  } else if (gpu_ && cpu_.needs_zeroed_memory()) {
    drop_gpu("this solution relies on new memory being zero, which a GPU does not guarantee");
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
  // A GPU may get such a fault right or wrong by chance, and the grade must not depend on that.
  outcome.finished = !std::ranges::all_of(outcome.tolerated, is_broken_rule) && !is_unsupported(outcome);
  if (outcome.finished) return;
  CaseResult confirmed = outcome;
  if (is_unsupported(outcome)) {
    // Whatever else the CPU device said may follow from what it lacks.
    std::erase_if(confirmed.findings, [](const Finding& it) { return it.kind != FindingKind::unsupported; });
    for (Finding& finding : confirmed.findings) finding.severity = Severity::advice;
    confirmed.provisional = true;
    confirmed.mismatch.reset();
  }
  try {
    if (gpu_ && !cases_.run_on_gpu(index, *gpu_, !too_slow_ && !context_.settings.quick, confirmed)) {
      too_slow_ = true;
      if (!hidden)
        result_.notices.emplace_back(
            "The large sizes took too long on the GPU, so they were stopped there. That costs no points.");
    }
  } catch (const GraderError& error) {
    context_.settings.deadline.check();
    if (context_.settings.gpu_demanded || context_.settings.staff || gpu_alone_ || hidden) throw;
    drop_gpu(error.what());
  }
  if (gpu_) outcome = std::move(confirmed);
  outcome.finished = true;
}

// This part is the same on every machine, since the rules that it judges decide correctness points.
RuntimeOutcome TaskGrader::check_timed_size_on_cpu(const Timed& timed) {
  if (build_.cpu_program.empty())
    return {.open = true,
            .note = "The time could not be estimated, because the CPU device cannot run this solution."};
  RuntimeOutcome outcome{.open = true, .note = "The timed size is too large for the CPU device."};
  bool was_run = false;
  if (!context_.assignment.leaves_to_gpu(task_, timed)) {
    ModelledRun modelled = model_runtime(context_, oracle_, timed, build_, cpu_, progress_);
    outcome = std::move(modelled.outcome);
    was_run = modelled.run.end != TimedRun::End::too_slow;
    for (const auto& [scalars, launches] : modelled.run.right_calls)
      rules_.file(rules_.judge(scalars, launches), outcome.findings, outcome.tolerated);
  }
  if (!was_run && timed.smaller && !context_.settings.quick) {
    CaseResult smaller = cases_.check_smaller_size(timed);
    cpu_.restart();
    for (const Finding& finding : smaller.tolerated)
      (is_broken_rule(finding) ? outcome.tolerated : smaller.findings).push_back(finding);
    if (has_error(smaller.findings) && !is_unsupported(smaller) &&
        !has_kind(smaller.findings, FindingKind::timeout))
      outcome = {.findings = std::move(smaller.findings),
                 .tolerated = outcome.tolerated,
                 .mismatch = smaller.mismatch};
  }
  if (!has_error(outcome.findings)) return outcome;
  std::erase_if(outcome.findings,
                [](const Finding& it) { return it.kind == FindingKind::performance && !is_broken_rule(it); });
  return {.note = "The solution fails at the timed size, so it earns no runtime points.",
          .findings = std::move(outcome.findings),
          .tolerated = std::move(outcome.tolerated),
          .mismatch = outcome.mismatch};
}

RuntimeOutcome TaskGrader::find_runtime(const Timed& timed, RuntimeOutcome modelled) {
  const RuntimeSource source = context_.settings.runtime;
  drop_gpu_if_unfit();
  const bool must_be_modelled =
      source == RuntimeSource::model || context_.settings.quick || cpu_.needs_zeroed_memory();
  if (has_error(modelled.findings) || must_be_modelled) return modelled;
  if (gpu_ && can_measure(context_, task_, timed)) {
    progress_("runtime", 0, 1);
    RuntimeOutcome measured = measure_runtime(context_, oracle_, timed, *gpu_, modelled.runtime);
    if (measured.runtime && timed.curve.share_at(measured.runtime->ms / measured.runtime->reference_ms) < 1)
      measured.findings = std::move(modelled.findings);
    return measured;
  }
  if (source != RuntimeSource::gpu) return modelled;
  return {.open = true,
          .note = "This assignment's runtime points must be measured on a GPU, and none could be used here."};
}

RuntimeOutcome TaskGrader::grade_timed_size(const Timed& timed) {
  if (const Score so_far = score_task(result_, false); so_far.share == 0) {
    if (so_far.verdict == Verdict::not_graded) return {.open = true};
    return {.note = "Only a solution that earns correctness points is timed."};
  }
  if (context_.settings.runtime == RuntimeSource::none)
    return {.open = true, .note = "This run did not time the solution."};
  RuntimeOutcome outcome;
  std::vector<Finding> tolerated;
  try {
    RuntimeOutcome modelled = check_timed_size_on_cpu(timed);
    tolerated = modelled.tolerated;
    outcome = find_runtime(timed, std::move(modelled));
  } catch (const GraderError& error) {
    result_.was_disturbed = true;
    outcome = {.open = true, .note = fmt::format("The time could not be determined: {}.", error.what())};
  }
  outcome.tolerated = std::move(tolerated);
  return outcome;
}

}  // namespace warpgrade::judge
