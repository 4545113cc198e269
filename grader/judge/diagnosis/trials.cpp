#include "judge/diagnosis/trials.hpp"

#include "judge/execution/assessment.hpp"
#include "judge/execution/limits.hpp"
#include "judge/values/guarded_call.hpp"

namespace warpgrade::judge {
namespace {

// With the longest call after it, this comes to a second.
constexpr double seconds_for_trials = 0.8;
// Waiting for a core is left out, so that a busy machine explains as much as an idle one. Up to this long.
constexpr double longest_wait_for_cores = 10;
constexpr double longest_trial_seconds = 0.2;
constexpr std::uint64_t most_trial_instructions = 10'000'000;
constexpr std::uint8_t ordinary_byte =
    0x3F;  // Repeated, it is near 1 in each floating-point type but double.

}  // namespace

Trials::Trials(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
               const Case& like)
    : context_(context),
      oracle_(oracle),
      build_(build),
      like_(like),
      waits_before_(own_seconds_kept_waiting()),
      strict_(context, oracle.task(), build, context.assignment.target,
              zeros_if(oracle.task().policy.advice.contains(FindingKind::uninitialized_read))),
      forgiving_(context, oracle.task(), build, context.assignment.target, ordinary_byte) {}

Inputs Trials::inputs_at(const Scalars& scalars, int draw) const {
  return oracle_.inputs_of(like_.resized("trial", scalars), derive_seed(draw, "trial"), context_.threads());
}

void Trials::check_time() const {
  const double overtime = seconds_since(start_) - seconds_for_trials;
  if (overtime <= 0) return;
  const double waits = own_seconds_kept_waiting() - waits_before_ + strict_.seconds_kept_waiting() +
                       forgiving_.seconds_kept_waiting();
  if (overtime > std::min(waits, longest_wait_for_cores)) throw OutOfTrials{};
}

SourceLocation Trials::line_of(const cpu_device::LaunchRequest& launch) const {
  std::vector<Finding> call{{.host_stack = launch.stack}};
  context_.compiler.locate(build_, call);
  return call.front().where;
}

CpuCall Trials::terms_for(const Scalars& scalars) const {
  check_time();
  return {
      .options = {.instruction_budget = std::min(oracle_.task().budget(scalars), most_trial_instructions)},
      .host_seconds = longest_trial_seconds,
      .names_lines = false};
}

CheckedCall Trials::check(const Scalars& scalars) {
  const Inputs inputs = inputs_at(scalars);
  CheckedCall checked{.call = strict_.call(inputs, terms_for(scalars))};
  if (has_kind(checked.call.record.findings, FindingKind::timeout)) throw OutOfTrials{};
  checked.comparison = assess(context_, oracle_, inputs, checked.call);
  return checked;
}

std::optional<CallResult> Trials::run(const Inputs& inputs, bool count_traffic) {
  CpuCall setup = terms_for(inputs.scalars);
  setup.options.checks = false;
  setup.options.count_traffic = count_traffic;
  CallResult call = forgiving_.call(inputs, setup);
  return call.returned ? std::optional(std::move(call)) : std::nullopt;
}

}  // namespace warpgrade::judge
