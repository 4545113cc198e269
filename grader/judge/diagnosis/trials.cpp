#include "judge/diagnosis/trials.hpp"

#include "judge/execution/assessment.hpp"
#include "judge/execution/limits.hpp"

namespace warpgrade::judge {
namespace {

// With the longest call after it, this comes to a second.
constexpr std::chrono::milliseconds time_for_trials(800);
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
      end_(std::chrono::steady_clock::now() + time_for_trials),
      strict_(context, oracle.task(), build, context.assignment.target,
              zeros_if(oracle.task().policy.advice.contains(FindingKind::uninitialized_read))),
      forgiving_(context, oracle.task(), build, context.assignment.target, ordinary_byte) {}

Inputs Trials::inputs_at(const Scalars& scalars, int draw) const {
  return oracle_.inputs_of(like_.resized("trial", scalars), derive_seed(draw, "trial"), context_.threads());
}

void Trials::check_time() const {
  if (std::chrono::steady_clock::now() > end_) throw OutOfTrials{};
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
