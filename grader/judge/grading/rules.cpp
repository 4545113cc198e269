#include "judge/grading/rules.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "judge/task/counters.hpp"

namespace warpgrade::judge {
namespace {

std::string breach_of_bounds(const Rule& rule, const Scalars& values) {
  const double measured = (*rule.measure)(values);
  const auto breach = [&](const char* side, const Expression& bound) {
    return fmt::format("The count of {} is {:.10g}, and must be at {} {:.10g}.", rule.measure->text, measured,
                       side, bound(values));
  };
  if (rule.at_least && measured < (*rule.at_least)(values)) return breach("least", *rule.at_least);
  if (rule.at_most && measured > (*rule.at_most)(values)) return breach("most", *rule.at_most);
  return "";
}

std::string breach_of_order(const std::vector<std::string>& patterns,
                            const std::vector<cpu_device::LaunchProfile>& launches) {
  std::size_t matched = 0;
  for (const auto& launch : launches) {
    for (const auto& instruction : launch.instructions) {
      if (matched == patterns.size() || instruction.threads == 0) continue;
      if (::fnmatch(patterns[matched].c_str(), instruction.opcode.c_str(), 0) == 0) ++matched;
    }
  }
  if (matched == patterns.size()) return "";
  return fmt::format("No instruction like {} was executed{}.", patterns[matched],
                     matched == 0 ? "" : " after " + patterns[matched - 1]);
}

}  // namespace

std::vector<Finding> broken_rules(const std::vector<Rule>& rules, const Scalars& scalars,
                                  const std::vector<cpu_device::LaunchProfile>& launches) {
  Scalars values = scalars;
  values.merge(counters_of(launches));
  std::vector<Finding> findings;
  for (const Rule& rule : rules) {
    if (std::ranges::count(findings, rule.kind, &Finding::kind) > 0) continue;
    const std::string breach =
        rule.measure ? breach_of_bounds(rule, values) : breach_of_order(rule.instructions, launches);
    if (!breach.empty())
      findings.push_back({.kind = rule.kind, .message = rule.demand + " " + breach, .cure = rule.cure});
  }
  return findings;
}

}  // namespace warpgrade::judge
