#include "cpu_device/model/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cpu_device/model/cures.hpp"
#include "cpu_device/model/host_advice.hpp"

namespace warpgrade::model {
namespace {

// Of the call's time. A smaller gain is near the model's own error, so it is offered only when nothing else
// is.
constexpr double least_gain = 0.05;
constexpr double least_last_gain = 0.02;
// A student acts on the first few.
constexpr std::size_t most_hints = 5;
// A rewrite waits for a smaller cure of its line, unless it gains this many times as much.
constexpr double rewrite_advantage = 3;

struct Hint {
  double gain_ms = 0;
  Finding finding;
  bool is_rewrite = false;
};

// By cure and line, so that launches of one kernel on several streams make one hint.
using Hints = std::map<std::pair<std::string, SourceLocation>, Hint>;

void add_hint(Hints& hints, const Cure& cure, double gain_ms) {
  if (cure.where.line == 0) return;  // In a library's kernel, which is not the student's to change.
  Hint& hint = hints[{cure.remedy, cure.where}];
  hint = {hint.gain_ms + gain_ms,
          {.where = cure.where,
           .message = fmt::format("line {} {}", cure.where.line, cure.observation),
           .cure = cure.remedy},
          cure.is_rewrite};
}

void try_cures(Hints& hints, const Variant& kernel) {
  const LaunchTime time = kernel.time();
  Cures cures;
  add_global_memory_cures(kernel, cures);
  add_shared_memory_cures(kernel, time.occupancy, cures);
  add_staging_cures(kernel, time.occupancy, cures);
  add_occupancy_cures(kernel, time.occupancy, cures);
  add_instruction_cures(kernel, cures);

  std::map<std::string, std::pair<double, const Cure*>> best;
  for (const Cure& cure : cures) {
    Variant cured = kernel;
    cure.apply(cured);
    const double gain = cure.share_of_gain * (time.cycles - cured.time().cycles);
    if (gain > best[cure.flaw].first) best[cure.flaw] = {gain, &cure};
  }
  for (const auto& [flaw, choice] : best) {
    if (choice.second != nullptr)
      add_hint(hints, *choice.second,
               kernel.gpu.milliseconds(choice.first) * static_cast<double>(kernel.launch.launches));
  }
}

// These cost the host's time, and not the kernel's.
void hint_at_overheads(Hints& hints, const Gpu& gpu, const LaunchProfile& launch, double later_launch_ms) {
  for (const InstructionProfile& it : launch.instructions) {
    if (!it.form.is(Opcode::call_printf)) continue;
    add_hint(hints,
             {.where = it.where,
              .observation = "calls printf in a kernel",
              .remedy = "Remove it. Each line that is printed takes some microseconds."},
             printing_milliseconds(gpu, launch, it));
  }
  if (launch.launches < 2) return;
  add_hint(hints,
           {.where = launch.instructions[group_of(launch, [](const auto&) { return true; })[0]].where,
            .observation = fmt::format("is in a kernel that is launched {} times", launch.launches),
            .remedy = "Launch it once, with a larger grid."},
           static_cast<double>(launch.launches - 1) * later_launch_ms);
}

}  // namespace

std::vector<Finding> advise(const Gpu& gpu, const Call& call) {
  const Prediction prediction = predict(gpu, call);
  double launches = 0;
  for (const LaunchProfile& launch : call.launches) launches += static_cast<double>(launch.launches);
  const double later_launch_ms =
      (prediction.terms.at("launches") - gpu.first_launch_microseconds / 1e3) / std::max(launches - 1, 1.0);

  Hints by_cure;
  const std::vector<Conditions> conditions = conditions_of(gpu, call.launches, call.kernels);
  for (std::size_t index = 0; index < call.launches.size(); ++index) {
    const LaunchProfile& launch = call.launches[index];
    if (launch.blocks_executed == 0 || launch.instructions.empty()) continue;
    try_cures(by_cure, {conditions[index], gpu, launch});
    hint_at_overheads(by_cure, gpu, launch, later_launch_ms);
  }
  std::vector<Hint> hints;
  for (const auto& [key, hint] : by_cure) hints.push_back(hint);
  for (const HostCost& cost : host_costs(gpu, call))
    hints.push_back({cost.ms, {.message = cost.message, .cure = cost.cure, .host_stack = cost.stack}});

  const double total_ms = prediction.ms;
  std::ranges::stable_sort(hints, std::greater(), &Hint::gain_ms);
  const double least_ms = std::clamp(hints[0].gain_ms, least_last_gain * total_ms, least_gain * total_ms);
  std::erase_if(hints, [&](const Hint& it) { return it.gain_ms < least_ms; });
  std::vector<Finding> findings;
  for (const Hint& hint : hints) {
    const auto comes_first = [&](const Hint& other) {
      return !other.is_rewrite && other.finding.where == hint.finding.where &&
             rewrite_advantage * other.gain_ms > hint.gain_ms;
    };
    if (findings.size() == most_hints || (hint.is_rewrite && std::ranges::any_of(hints, comes_first)))
      continue;
    Finding& finding = findings.emplace_back(hint.finding);
    finding.kind = FindingKind::performance;
    finding.severity = Severity::advice;
    finding.message +=
        fmt::format("; that costs about {:.0f}% of the time", std::min(99.0, 100 * hint.gain_ms / total_ms));
  }
  return findings;
}

}  // namespace warpgrade::model
