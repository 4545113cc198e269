#include "judge/runtime/modelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/sha256.hpp"
#include "cpu_device/model/advice.hpp"
#include "judge/runtime/figures.hpp"
#include "judge/runtime/host_time.hpp"

namespace warpgrade::judge {
namespace {

// This far past the end of the curve, no error of the model can have cost a solution points.
constexpr double cutoff_factor = 2;

// Four digits are more than the model knows, and hide the last bits, in which maths libraries differ.
double four_digits(double value) { return std::stod(fmt::format("{:.3e}", value)); }

model::Gpu modelled_gpu(const GradingContext& context) {
  return model::gpu_named(context.assignment.modelled_gpu);
}

ModelledTime time_of(const GradingContext& context, model::Call call) {
  const double host_ms = std::exchange(call.host_ms, 0);
  return {four_digits(model::predict(modelled_gpu(context), call).ms), host_ms};
}

TimedRun run_timed_size(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                        const toolchain::Build& build, CpuChecker& checker, const Progress& progress,
                        std::optional<double> cutoff_ms) {
  TimedRunner runner(context, oracle, timed, build, checker, progress);
  return context.settings.quick ? runner.run_sample() : runner.run_in_full(cutoff_ms);
}

bool has_time(const TimedRun& run) {
  return run.end == TimedRun::End::right || run.end == TimedRun::End::sampled;
}

std::string reference_key(const GradingContext& context, const Task& task, const Timed& timed) {
  return "modelled-" + sha256(fmt::format("{} {} {} {}", task.key + timed.suffix(), context.key(),
                                          context.settings.secret_seed, context.settings.quick));
}

void remember_reference(const GradingContext& context, const Task& task, const Timed& timed,
                        const ModelledTime& time) {
  context.results.remember(reference_key(context, task, timed),
                           fmt::format("{} {}", time.device_ms, time.host_ms));
}

// Then one run serves for both.
bool is_the_reference(const Task& task, const toolchain::Build& build) {
  const auto main = std::ranges::find_if(build.file_hashes, [&](const auto& entry) {
    return std::filesystem::path(entry.first).filename() == task.file;
  });
  return main != build.file_hashes.end() && std::ranges::all_of(build.file_hashes, [&](const auto& entry) {
           const std::filesystem::path folder = ("/" / std::filesystem::path(main->first)).parent_path();
           const auto text = read_file(task.solution_folder /
                                       ("/" / std::filesystem::path(entry.first)).lexically_relative(folder));
           return text && sha256(*text) == entry.second;
         });
}

RuntimeOutcome outcome_of(const GradingContext& context, const Task& task, const Timed& timed,
                          const toolchain::Build& build, const TimedRun& run, const ModelledTime& reference) {
  const model::Gpu gpu = modelled_gpu(context);
  const bool too_slow = run.end == TimedRun::End::too_slow;
  model::Call call = run.call;
  call.host_ms = charged_host_ms(call.host_ms, reference.host_ms);
  const model::Prediction prediction = model::predict(gpu, call);
  Runtime runtime{.gpu = gpu.name,
                  .ms = four_digits(time_of(context, call).device_ms + call.host_ms),
                  .reference_ms = four_digits(reference.device_ms + reference.host_ms),
                  .reference_recorded = !std::filesystem::exists(task.solution()),
                  .work = task.declared_work.amount(run.scalars),
                  .cut_short = too_slow};
  if (too_slow) runtime.ms = std::max(runtime.ms, timed.curve.zero_marks_ratio * runtime.reference_ms);
  for (const auto& [name, ms] : prediction.terms) runtime.breakdown[name] = four_digits(ms);

  const char* extent = too_slow ? "The call is far too slow to earn runtime points, so it was stopped early."
                       : run.end == TimedRun::End::sampled
                           ? "This estimate is from a few blocks, whose results were not checked."
                           : "Every block was executed and checked, and the whole result is right.";
  RuntimeOutcome outcome{.runtime = runtime,
                         .note = fmt::format("{} {}", extent, prediction.explanation),
                         .findings = run.findings};
  if (timed.curve.share_at(runtime.ms / runtime.reference_ms) < 1) {
    std::vector<Finding> advice = model::advise(gpu, call);
    context.compiler.locate(build, advice);
    outcome.findings.insert(outcome.findings.end(), advice.begin(), advice.end());
  }
  return outcome;
}

}  // namespace

ModelledTime modelled_reference(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                                const Progress& progress) {
  const Task& task = oracle.task();
  if (!std::filesystem::exists(task.solution())) {
    Figures figures = read_figures(task, timed);
    const std::string& gpu = context.assignment.modelled_gpu;
    if (!figures.modelled.contains(gpu))
      throw GraderError(
          "the task has neither a reference solution nor its recorded time. Ask the staff for a new handout");
    return {figures.modelled[gpu], figures.modelled_host[gpu]};
  }
  // With the submission's own inputs and choice of blocks, so that neither favours one of the two.
  const std::string key = reference_key(context, task, timed);
  const FileDescriptor lock = context.results.lock(key);
  ModelledTime time;
  if (std::istringstream(context.results.recall(key).value_or("")) >> time.device_ms >> time.host_ms)
    return time;
  const toolchain::Build build = context.build_trusted(task);
  const Progress as_reference = [&](const char*, double done, double total) {
    progress("reference", done, total);
  };
  CpuChecker checker(context, oracle, build);
  const TimedRun run = build.cpu_program.empty() ? TimedRun{.end = TimedRun::End::unsupported}
                                                 : run_timed_size(context, oracle, timed, build, checker,
                                                                  as_reference, std::nullopt);
  if (!has_time(run))
    throw GraderError("the reference solution of " + task.name +
                      " fails at its timed size on the CPU device");
  time = time_of(context, run.call);
  remember_reference(context, task, timed, time);
  return time;
}

ModelledRun model_runtime(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                          const toolchain::Build& build, CpuChecker& checker, const Progress& progress) {
  const Task& task = oracle.task();
  const bool own_reference = is_the_reference(task, build);
  std::optional<ModelledTime> reference;
  std::string lack;
  try {
    if (!own_reference) reference = modelled_reference(context, oracle, timed, progress);
  } catch (const GraderError& error) {
    context.settings.deadline.check();
    lack = error.what();  // The checks need no reference, and a GPU may have its own.
  }
  std::optional<double> cutoff_ms;
  if (reference)
    cutoff_ms = cutoff_factor * timed.curve.zero_marks_ratio * (reference->device_ms + reference->host_ms);

  ModelledRun result{.run = run_timed_size(context, oracle, timed, build, checker, progress, cutoff_ms)};
  const TimedRun& run = result.run;
  const std::string size = timed.at.name;
  if (own_reference && has_time(run)) {
    reference = time_of(context, run.call);
    if (!context.results.recall(reference_key(context, task, timed)))
      remember_reference(context, task, timed, *reference);
  }
  if (run.end == TimedRun::End::faulty) {
    result.outcome = {.note = fmt::format("The call fails at {}.", size),
                      .findings = run.findings,
                      .mismatch = run.mismatch};
  } else if (run.end == TimedRun::End::unsupported) {
    result.outcome = {.open = true,
                      .note = fmt::format("The CPU device cannot {} the solution at {}.",
                                          context.settings.quick ? "sample" : "run", size)};
  } else if (reference) {
    result.outcome = outcome_of(context, task, timed, build, run, *reference);
  } else {
    result.outcome = {.open = true,
                      .note = fmt::format("The time could not be determined: {}.",
                                          own_reference ? "the call did not end in time" : lack)};
  }
  return result;
}

}  // namespace warpgrade::judge
