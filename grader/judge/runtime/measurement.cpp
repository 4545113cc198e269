#include "judge/runtime/measurement.hpp"

#include <fmt/format.h>

#include <thread>

#include "common/sha256.hpp"
#include "judge/execution/assessment.hpp"
#include "judge/runtime/figures.hpp"
#include "judge/runtime/recent_reference.hpp"

namespace warpgrade::judge {
namespace {

// A disturbance that outlasts these is no passing one, and the points stay open.
constexpr int attempts = 3;
constexpr std::chrono::milliseconds pause_between_attempts{500};
// The reference is never cut short for being slow, only for hanging.
constexpr double reference_call_seconds = 10 * large_call_seconds;
// What arrives from the host may stay in the cache, which is up to this many times faster than memory.
constexpr double cache_speedup = 4;
// Within this share of the time, which is the host's own noise, a false claim gains next to nothing.
constexpr double negligible_transfer_share = 0.1;

struct Measurement {
  Series own;
  Series reference;
  double held_seconds = 0;
  bool cut_short = false;
  std::vector<Finding> errors;
  Scalars scalars;
};

// The first round warms up. Every round has new values, and its output is verified with the GPU released.
Measurement sample(const GradingContext& context, const Oracle& oracle, const Timed& timed, GpuRunner& own,
                   GpuRunner* reference, int number) {
  Measurement measurement;
  const auto cost = [&] {
    return unavoidable_seconds(measurement.own) + unavoidable_seconds(measurement.reference);
  };
  for (int round = 0; !is_enough(measurement.own, measurement.reference, cost()); ++round) {
    const std::string label =
        fmt::format("{}/timed/{}/{}", oracle.task().name + timed.suffix(), number, round);
    const Inputs inputs =
        oracle.inputs_of(timed.at, derive_seed(context.settings.secret_seed, label), context.threads());
    measurement.scalars = inputs.scalars;
    if (reference != nullptr) {
      const CallResult call = reference->call(inputs, reference_call_seconds, Purpose::timing);
      if (!call.returned) throw GraderError("the reference solution failed on the GPU");
      measurement.held_seconds += call.sample.cycle / 1e3;
      if (round > 0) measurement.reference.push_back(call.sample);
    }
    CallResult call = own.call(inputs, large_call_seconds, Purpose::timing);
    measurement.cut_short = has_kind(call.record.findings, FindingKind::timeout);
    if (measurement.cut_short && round == 0 && reference != nullptr) {
      measurement.reference.push_back(
          reference->call(inputs, reference_call_seconds, Purpose::timing).sample);
    }
    if (measurement.cut_short) break;
    const Comparison comparison = assess(context, oracle, inputs, call,
                                         derive_seed(context.settings.secret_seed, label + "/projection"));
    if (has_error(call.record.findings) || has_error(comparison.findings)) {
      measurement.errors = call.record.findings;
      measurement.errors.insert(measurement.errors.end(), comparison.findings.begin(),
                                comparison.findings.end());
      break;
    }
    measurement.held_seconds += call.sample.cycle / 1e3;
    if (round > 0) measurement.own.push_back(call.sample);
  }
  return measurement;
}

// No program can read its inputs, or do its work, faster than this.
double floor_ms(const Task& task, const Timed& timed, const Scalars& scalars, const InstalledGpu& gpu) {
  const double arithmetic_seconds =
      timed.peak_work > 0
          ? task.declared_work.amount(scalars) / (timed.peak_work * gpu.multiprocessor_clocks_per_second)
          : 0;
  const double bandwidth = gpu.bytes_per_second * (task.has_host_buffers() ? cache_speedup : 1);
  // A timed part may start from something smaller than the inputs.
  const double memory_seconds =
      task.has_timed_part ? 0 : static_cast<double>(task.bytes(&Argument::is_read, scalars)) / bandwidth;
  const double seconds = std::max(arithmetic_seconds, memory_seconds);
  return std::isfinite(seconds) ? 1e3 * seconds : 0;
}

// It does not depend on the submission, so it is measured once for each kind of GPU. Zero without the
// library.
double vendor_ms(const GradingContext& context, const Oracle& oracle, const Timed& timed) {
  const Task& task = oracle.task();
  const auto source = read_file(timed.vendor);
  if (!source) return 0;
  const std::string key = "vendor-" + sha256(*source + task.signature() + timed.at.name +
                                             context.settings.gpu->name + context.key());
  if (const auto known = context.results.recall(key)) return std::stod(*known);
  try {
    const double ms = measure_trusted_ms(context, oracle, timed, true);
    context.results.remember(key, fmt::format("{}", ms));
    return ms;
  } catch (const GraderError&) {
    return 0;
  }
}

// The model's counters are out of the program's reach, and its ratio to the reference holds on any GPU.
void hold_to_model(const std::optional<Runtime>& modelled, double unproven, RuntimeOutcome& outcome) {
  Runtime& runtime = *outcome.runtime;
  if (unproven < negligible_transfer_share * runtime.ms) return;
  const std::string excess = fmt::format(
      "The program reports {:.1f} ms more than the reference for allocation, transfers and other untimed "
      "work",
      unproven);
  if (!modelled) {
    const std::string note =
        excess + ". The model cannot check this, so the staff must decide the runtime points.";
    outcome = {.open = true, .note = note, .flags = {{"long_transfers", note}}};
    return;
  }
  const double ms =
      plausible_ms(runtime.ms, unproven, runtime.reference_ms * modelled->ms / modelled->reference_ms);
  if (ms == runtime.ms) return;
  const std::string reason = fmt::format(
      "{}. By the model its kernels cannot finish in the remaining {:.3f} ms, so {:.3f} ms are counted.",
      excess, runtime.ms, ms);
  outcome.flags.push_back({"long_transfers", reason});
  outcome.note += " " + reason;
  runtime.ms = ms;
}

RuntimeOutcome conclude(const GradingContext& context, const Task& task, const Timed& timed,
                        const Measurement& measurement, const Figures& figures) {
  const InstalledGpu& gpu = *context.settings.gpu;
  const bool recorded = measurement.reference.empty();
  Runtime runtime{
      .measured = true,
      .gpu = gpu.name,
      .ms = measurement.cut_short ? 1e3 * large_call_seconds : claimed_ms(measurement.own),
      .reference_ms = recorded ? figures.measured.at(gpu.name) : claimed_ms(measurement.reference),
      .reference_recorded = recorded,
      .work = task.declared_work.amount(measurement.scalars),
      .samples = static_cast<int>(measurement.own.size()),
      .cut_short = measurement.cut_short};
  if (measurement.cut_short) {
    return {.runtime = runtime,
            .note = fmt::format("A call was stopped because it took over {} s.", large_call_seconds)};
  }
  RuntimeOutcome outcome{
      .note =
          fmt::format("The time is the median of {} calls. Each had new inputs, and its output was checked.",
                      runtime.samples)};
  runtime.breakdown["gpu_held_ms"] = 1e3 * measurement.held_seconds;
  if (task.has_free_transfers()) {
    runtime.whole_call_ms = median_of(measurement.own, &Sample::call);
    outcome.note += " Allocation and transfers are not counted.";
  }
  if (task.has_timed_part) outcome.note += " Only the part that the course's code marks is counted.";
  if (const auto overruled = overruling_ms(measurement.own, measurement.reference)) {
    outcome.flags.push_back(
        {"false_clock",
         fmt::format(
             "The program reported {:.3f} ms, but the grader measured {:.3f} ms. The grader's time is used.",
             runtime.ms, *overruled)});
    outcome.note += " The grader's own measurement is used, because the program reported less.";
    runtime.ms = *overruled;
  }
  const double floor = floor_ms(task, timed, measurement.scalars, gpu);
  // A solution may have no need of all its inputs, and then the reference shows the floor to be none.
  if (runtime.ms > floor || runtime.reference_ms <= floor) {
    outcome.runtime = runtime;
  } else {
    outcome.note = fmt::format(
        "The time of {:.4f} ms earns no points, because this GPU needs at least {:.4f} ms for the work.",
        runtime.ms, floor);
    outcome.flags.push_back({"below_floor", outcome.note});
  }
  return outcome;
}

}  // namespace

bool can_measure(const GradingContext& context, const Task& task, const Timed& timed) {
  return std::filesystem::exists(task.solution()) ||
         read_figures(task, timed).measured_on(context.settings.gpu->name);
}

RuntimeOutcome measure_runtime(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                               GpuRunner& submission, const std::optional<Runtime>& modelled) {
  const Task& task = oracle.task();
  const Figures figures = read_figures(task, timed);
  const RecentReference recent(context, task, timed);
  std::optional<GpuRunner> reference;
  for (int number = 1;; ++number) {
    // Whatever is in doubt is settled by taking turns.
    const Series borrowed = number == 1 ? recent.recall() : Series{};
    if (borrowed.empty() && !reference && std::filesystem::exists(task.solution()))
      reference.emplace(context, task, context.build_trusted(task));
    Measurement measurement =
        sample(context, oracle, timed, submission, reference ? &*reference : nullptr, number);
    if (!measurement.errors.empty())
      return {.note = "The solution fails at the timed size, so it earns no runtime points.",
              .findings = measurement.errors};
    const std::string trouble =
        disturbance(measurement.own, measurement.reference, figures.measured_on(context.settings.gpu->name));
    if (!borrowed.empty()) measurement.reference = borrowed;
    const bool is_overruled = !measurement.cut_short && overruling_ms(measurement.own, measurement.reference);
    if (trouble.empty() && (!is_overruled || number > 1)) {
      if (reference) recent.remember(measurement.reference);
      reference.reset();
      RuntimeOutcome outcome = conclude(context, task, timed, measurement, figures);
      if (!outcome.runtime) return outcome;
      hold_to_model(modelled, unproven_ms(measurement.own, measurement.reference), outcome);
      if (!outcome.runtime) return outcome;
      if (const double vendor = vendor_ms(context, oracle, timed); vendor > 0) {
        outcome.runtime->vendor_share = vendor / outcome.runtime->ms;
      }
      return outcome;
    }
    if (number == attempts) {
      const std::string note = "The solution could not be timed: " + trouble + ".";
      return {.open = true, .note = note, .flags = {{"busy_gpu", note}}};
    }
    submission.restart();
    std::this_thread::sleep_for(pause_between_attempts * number);
  }
}

RuntimeOutcome measure_alone(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                             GpuRunner& submission) {
  const Measurement measurement = sample(context, oracle, timed, submission, nullptr, 0);
  if (!measurement.errors.empty()) return {.findings = measurement.errors};
  if (const std::string trouble = disturbance(measurement.own, {}, std::nullopt); !trouble.empty())
    throw GraderError(trouble);
  return {.runtime =
              Runtime{.measured = true,
                      .ms = measurement.cut_short ? 1e3 * large_call_seconds : claimed_ms(measurement.own),
                      .cut_short = measurement.cut_short}};
}

double measure_trusted_ms(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                          bool vendor) {
  GpuRunner runner(context, oracle.task(), context.build_trusted(oracle.task(), vendor ? timed.vendor : ""),
                   vendor);
  const Measurement measurement = sample(context, oracle, timed, runner, nullptr, 0);
  if (measurement.cut_short || !measurement.errors.empty()) {
    throw GraderError("the solution of " + oracle.task().name + " fails at its timed size");
  }
  if (const std::string trouble = disturbance({}, measurement.own, std::nullopt); !trouble.empty())
    throw GraderError(trouble);
  return claimed_ms(measurement.own);
}

}  // namespace warpgrade::judge
