#include "cpu_device/model/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "cpu_device/model/flaws.hpp"
#include "cpu_device/model/host_advice.hpp"
#include "cpu_device/model/launch_time.hpp"

namespace warpgrade::model {
namespace {

using cpu_device::InstructionProfile;
using cpu_device::LaunchProfile;

constexpr double least_gain = 0.05;  // Of the call's time.
constexpr double least_gain_from_more_warps = 0.3;
constexpr std::size_t most_hints = 5;
constexpr std::size_t most_lines_tried = 16;  // For each flaw and kernel.

struct Hint {
  double gain_ms = 0;
  std::string message;
};

// By cure and line, so that launches of one kernel on several streams make one hint.
using Hints = std::map<std::pair<std::string, SourceLocation>, Hint>;

void add_hint(Hints& hints, const SourceLocation& where, double gain_ms, std::string message,
              std::string cure) {
  if (where.line == 0) return;  // In a library's kernel, which is not the student's to change.
  Hint& hint = hints[{std::move(cure), where}];
  hint.gain_ms += gain_ms;
  hint.message = std::move(message);
}

std::uint64_t weight(const InstructionProfile& instruction) {
  return instruction.warps + instruction.traffic.wavefronts + instruction.traffic.sectors;
}

// The instructions that show the flaw, in groups that one change would cure, each with its heaviest in front.
std::vector<std::vector<std::size_t>> groups_showing(const Flaw& flaw, const LaunchProfile& launch) {
  std::multimap<std::uint64_t, std::size_t, std::greater<>> by_weight;
  for (std::size_t i = 0; i < launch.instructions.size(); ++i)
    if (flaw.shown_by(launch, launch.instructions[i])) by_weight.emplace(weight(launch.instructions[i]), i);

  std::vector<std::vector<std::size_t>> groups;
  for (const auto& entry : by_weight) {
    const auto group = std::ranges::find_if(groups, [&](const auto& members) {
      return flaw.whole_kernel ||
             launch.instructions[members[0]].where == launch.instructions[entry.second].where;
    });
    if (group != groups.end()) {
      group->push_back(entry.second);
    } else if (groups.size() < most_lines_tried) {
      groups.push_back({entry.second});
    }
  }
  return groups;
}

void hint_at_occupancy(Hints& hints, const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                       double gain_ms) {
  const auto waits = [](const InstructionProfile& it) {
    return std::pair(it.traffic.waiting_requests, it.warps);
  };
  const SourceLocation& where = std::ranges::max_element(launch.instructions, {}, waits)->where;
  if (occupancy.underfilled) {
    add_hint(hints, where, gain_ms,
             fmt::format("runs in a grid of only {:.0f} warps, too few to keep {:.0f} multiprocessors busy",
                         occupancy.blocks * occupancy.warps_per_block, gpu.multiprocessors),
             "Split the work into more blocks.");
  } else {
    add_hint(hints, where, gain_ms,
             fmt::format("waits for its results, with {:.0f} warps on a multiprocessor because of {}",
                         occupancy.resident * occupancy.warps_per_block, occupancy.limit),
             "Keep more loads in flight: unroll the loop, or fetch the next values before using these.");
  }
}

void hint_at_launch(Hints& hints, const Gpu& gpu, const Call& call, const LaunchProfile& launch) {
  toolchain::KernelResources resources = call.resources_of(launch);
  const LaunchTime time = launch_time(gpu, launch, resources);
  const auto count = static_cast<double>(launch.launches);
  const auto gain_at = [&](double cycles) { return gpu.milliseconds(count * (time.cycles - cycles)); };

  for (const Flaw& flaw : known_flaws()) {
    for (const auto& group : groups_showing(flaw, launch)) {
      LaunchProfile cured = launch;
      for (const std::size_t i : group) flaw.remove(cured.instructions[i]);
      const InstructionProfile& heaviest = launch.instructions[group[0]];
      add_hint(hints, heaviest.where, gain_at(launch_time(gpu, cured, resources).cycles),
               flaw.describe(heaviest), flaw.cure);
    }
  }

  for (const InstructionProfile& instruction : launch.instructions) {
    if (!instruction.form.is(cpu_device::Opcode::call_printf)) continue;
    add_hint(hints, instruction.where, printing_milliseconds(gpu, launch, instruction),
             "calls printf in a kernel", "Remove it. Each line that is printed takes some microseconds.");
  }

  const SourceLocation& where = std::ranges::max_element(launch.instructions, {}, weight)->where;
  if (time.saturated_cycles < (1 - least_gain_from_more_warps) * time.cycles)
    hint_at_occupancy(hints, gpu, launch, time.occupancy, gain_at(time.saturated_cycles));
  if (launch.launches > 1) {
    add_hint(hints, where, (count - 1) * gpu.next_launch_microseconds / 1e3,
             fmt::format("is in a kernel that is launched {} times", launch.launches),
             "Launch it once, with a larger grid.");
  }
  if (const int spilled = std::exchange(resources.spill_bytes, 0); spilled > 0) {
    add_hint(hints, where, gain_at(launch_time(gpu, launch, resources).cycles),
             fmt::format("is in a kernel that spills {} bytes of registers", spilled),
             "Keep fewer values per thread, or loosen __launch_bounds__.");
  }
}

}  // namespace

std::vector<Finding> advise(const Gpu& gpu, const Call& call) {
  Hints hints;
  for (const LaunchProfile& launch : call.launches)
    if (launch.blocks_executed > 0 && !launch.instructions.empty()) hint_at_launch(hints, gpu, call, launch);

  std::multimap<double, Finding, std::greater<>> by_gain;
  for (const auto& [key, hint] : hints) {
    const auto& [cure, where] = key;
    by_gain.emplace(hint.gain_ms, Finding{.where = where,
                                          .message = fmt::format("line {} {}", where.line, hint.message),
                                          .cure = cure});
  }
  for (const HostCost& cost : host_costs(gpu, call))
    by_gain.emplace(cost.ms, Finding{.message = cost.message, .cure = cost.cure, .host_stack = cost.stack});

  const double total_ms = predict(gpu, call).ms;
  std::vector<Finding> findings;
  for (auto& [gain_ms, finding] : by_gain) {
    if (gain_ms < least_gain * total_ms || findings.size() == most_hints) break;
    finding.kind = FindingKind::performance;
    finding.severity = Severity::advice;
    finding.message +=
        fmt::format("; that costs about {:.0f}% of the time", std::min(99.0, 100 * gain_ms / total_ms));
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace warpgrade::model
