#include "judge/runtime/timed_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/metered_calls.hpp"
#include "judge/diagnosis/array_names.hpp"
#include "judge/execution/assessment.hpp"
#include "judge/execution/limits.hpp"
#include "judge/runtime/host_time.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::Sampling;

// In warp instructions. The allowance lets a kernel that prepares the data finish before the main one.
constexpr std::uint64_t completion_allowance = 24'000'000;
constexpr Sampling first_sample{
    .blocks = 1, .instructions = 0, .completion_allowance = completion_allowance, .ends_call = true};
constexpr Sampling second_sample{.blocks = 16,
                                 .instructions = 4'000'000,
                                 .enough = 32'000'000,
                                 .completion_allowance = completion_allowance,
                                 .ends_call = true};
constexpr Sampling quick_sample{
    .blocks = 4, .instructions = 1'000'000, .completion_allowance = completion_allowance};
// A sample must end within seconds, whatever its kernels do.
constexpr std::uint64_t sample_budget = 200'000'000;
constexpr std::uint64_t sampled_block_budget = 16'000'000;
// Spinning on a flag takes instructions here that it would not take on a GPU.
constexpr double least_block_budget = 2e8;
constexpr double least_budget = 2e9;

// As in a measurement, where a function that is given host pointers allocates and copies for free.
void drop_transfers(cpu_device::HostActivity& activity) {
  activity.pageable_bytes_transferred = activity.pinned_bytes_transferred = 0;
  for (cpu_device::ApiCalls& site : activity.sites) {
    if (std::ranges::count(harness::metered_calls, site.function) > 0) site.calls = site.bytes = 0;
  }
}

// The least that the sampled kernels take: as if all their blocks were like the lightest that was seen.
double least_ms(const model::Gpu& gpu, const model::Call& call) {
  double ms = 0;
  for (const cpu_device::LaunchProfile& launch : call.launches) {
    if (launch.all_blocks == 0 || launch.draws_work) continue;
    const double evenness = static_cast<double>(launch.lightest_block * launch.blocks_executed) /
                            static_cast<double>(launch.all_blocks);
    ms += evenness * model::predict(gpu, {.launches = {launch}, .kernels = call.kernels}).ms;
  }
  return ms;
}

CpuCall for_sample(CpuCall setup, const Sampling& sampling) {
  setup.options.checks = false;  // What the missing blocks leave unwritten would be found everywhere.
  setup.options.sampling = sampling;
  setup.options.instruction_budget = sample_budget;
  setup.options.block_budget = sampled_block_budget;
  return setup;
}

}  // namespace

TimedRunner::TimedRunner(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                         const toolchain::Build& build, CpuChecker& checker, const Progress& progress)
    : context_(context),
      oracle_(oracle),
      task_(oracle.task()),
      timed_(timed),
      build_(build),
      checker_(checker),
      progress_(progress),
      gpu_(model::gpu_named(context.assignment.modelled_gpu)),
      kernels_(context.compiler.kernels_on(
          build, gpu_.architecture.value_or(context.assignment.target.architecture))),
      seed_(derive_seed(context.settings.secret_seed, task_.name + "/model" + timed.suffix())) {}

Inputs TimedRunner::inputs_of_call(int number) const {
  const std::string name = fmt::format("timed call {}{}", number, timed_.suffix());
  return kept_inputs(context_, oracle_, timed_.at, {name, derive_seed(seed_, name)});
}

CpuCall TimedRunner::setup(const Inputs& inputs) const {
  return {.options = {.count_traffic = true,
                      .seed = derive_seed(seed_, "blocks"),
                      .weighs_slow_instructions = false},
          .host_seconds = host_seconds_at(context_.assignment, task_, inputs.scalars),
          .metered = true};
}

model::Call TimedRunner::modelled(CallResult call) const {
  const double host_ms =
      may_have_host_time(call) ? host_ms_of(call, host_speed(), gpu_.host_yardstick_milliseconds) : 0;
  // The harness's own wait is part of the price of a launch.
  if (call.returned && !call.activity.sites.empty()) call.activity.sites.back().calls = 0;
  if (task_.has_free_transfers()) drop_transfers(call.activity);
  const Code code(build_.texts);
  std::vector<cpu_device::LaunchProfile> launches = call.timed_launches();
  for (cpu_device::LaunchProfile& launch : launches) name_arrays(code, launch);
  return {.launches = std::move(launches),
          .kernels = kernels_,
          .activity = std::move(call.activity),
          .host_ms = host_ms};
}

// One block is enough to clear nearly every solution. It takes a second, larger sample to condemn one.
std::optional<TimedRun> TimedRunner::sample_if_too_slow(const Inputs& inputs, double cutoff_ms) {
  TimedRun run{.end = TimedRun::End::too_slow};
  for (const Sampling& sampling : {first_sample, second_sample}) {
    CpuCall sample = for_sample(setup(inputs), sampling);
    sample.options.seed += sampling.blocks;
    sample.metered = false;
    checker_.restart(gpu_.multiprocessors);
    const CallResult call = checker_.call_unchecked(inputs, sample);
    // A sample may end in kernels that come before the timed part.
    if (task_.has_timed_part && !call.first_timed_launch) return std::nullopt;
    run.call = {.launches = call.timed_launches(), .kernels = kernels_};
    if (least_ms(gpu_, run.call) <= cutoff_ms) return std::nullopt;
  }
  for (cpu_device::LaunchProfile& launch : run.call.launches) name_arrays(Code(build_.texts), launch);
  return run;
}

TimedRun TimedRunner::call_in_full(const Inputs& inputs, std::optional<double> cutoff_ms) {
  CpuCall full = setup(inputs);
  full.options.stops_at_error = first_error_decides(task_);
  full.on_progress = [&](double share) { progress_("timed", share, 1); };
  full.options.instruction_budget =
      std::max(task_.budget(inputs.scalars), task_.usual_budget(inputs.scalars));
  if (cutoff_ms) {
    // No multiprocessor can issue more in that time.
    const double issued = *cutoff_ms / gpu_.milliseconds(1) * gpu_.schedulers;
    full.options.block_budget = static_cast<std::uint64_t>(std::max(issued, least_block_budget));
    full.options.instruction_budget =
        static_cast<std::uint64_t>(std::max(issued * gpu_.multiprocessors, least_budget)) +
        (task_.has_timed_part ? task_.budget(inputs.scalars) : 0);
  }
  CheckedCall checked = checker_.check(inputs, full);

  TimedRun run{.findings = checked.call.record.findings, .mismatch = checked.comparison.mismatch};
  run.findings.insert(run.findings.end(), checked.comparison.findings.begin(),
                      checked.comparison.findings.end());
  // A call that is too slow to finish is cut short and stays correct, as on a GPU.
  const bool cut_short = has_kind(run.findings, FindingKind::timeout);
  std::erase_if(run.findings, [&](const Finding& it) {
    return it.kind == FindingKind::timeout || (cut_short && it.kind == FindingKind::unwritten_output) ||
           (it.severity == Severity::advice && it.kind != FindingKind::uninitialized_read &&
            (cut_short || !it.is_cause));
  });
  if (has_kind(run.findings, FindingKind::unsupported)) return {.end = TimedRun::End::unsupported};
  run.end = has_error(run.findings) ? TimedRun::End::faulty
            : cut_short             ? TimedRun::End::too_slow
                                    : TimedRun::End::right;
  if (run.end == TimedRun::End::right) run.right_calls = {{inputs.scalars, checked.call.timed_launches()}};
  run.call = modelled(std::move(checked.call));
  return run;
}

// A measurement does not count its first call. So where that one may have set something up, or may have been
// disturbed, a second call with new values follows in the same process, and the faster one counts.
TimedRun TimedRunner::warmed_up(const Inputs& first_inputs, const Call& call) {
  checker_.restart(gpu_.multiprocessors);
  TimedRun first = call(first_inputs);
  const bool may_improve = first.call.host_ms > 0 || (first.call.activity.keeps_memory &&
                                                      !task_.has_free_transfers() && !task_.is_program);
  if (!may_improve || (first.end != TimedRun::End::right && first.end != TimedRun::End::sampled))
    return first;
  TimedRun second = call(inputs_of_call(2));
  for (Finding& finding : second.findings)
    finding.message.insert(0, "called again with new values at the same addresses, ");
  second.right_calls.insert(second.right_calls.end(), first.right_calls.begin(), first.right_calls.end());
  if (second.end != first.end) return second;
  second.findings = std::move(first.findings);
  if (model::predict(gpu_, first.call).ms < model::predict(gpu_, second.call).ms)
    second.call = std::move(first.call);
  return second;
}

TimedRun TimedRunner::run_in_full(std::optional<double> cutoff_ms) {
  progress_("timed", 0, 1);
  const Inputs inputs = inputs_of_call(1);
  std::optional<TimedRun> run = cutoff_ms ? sample_if_too_slow(inputs, *cutoff_ms) : std::nullopt;
  if (!run) run = warmed_up(inputs, [&](const Inputs& given) { return call_in_full(given, cutoff_ms); });
  checker_.restart();
  run->scalars = inputs.scalars;
  return std::move(*run);
}

TimedRun TimedRunner::run_sample() {
  const Inputs inputs = inputs_of_call(1);
  TimedRun run = warmed_up(inputs, [&](const Inputs& given) {
    CallResult call = checker_.call_unchecked(given, for_sample(setup(given), quick_sample));
    const auto says_nothing = [](const cpu_device::LaunchProfile& it) {
      return it.draws_work && (it.cut_short || it.blocks_executed < it.blocks_launched);
    };
    if (has_kind(call.record.findings, FindingKind::unsupported) ||
        std::ranges::any_of(call.record.launches, says_nothing))
      return TimedRun{.end = TimedRun::End::unsupported};
    return TimedRun{.end = TimedRun::End::sampled, .call = modelled(std::move(call))};
  });
  checker_.restart();
  run.scalars = inputs.scalars;
  return run;
}

}  // namespace warpgrade::judge
