#include "judge/grading/rules.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "judge/execution/assessment.hpp"
#include "judge/grading/verdict.hpp"
#include "judge/task/counters.hpp"

namespace warpgrade::judge {
namespace {

// Of a designated size, which its author chose as one that tells.
constexpr double least_share_of_work = 1.0 / 16;
constexpr double least_share_of_each_side = 1.0 / 8;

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

std::vector<Finding> RuleJudge::broken_rules(const Scalars& scalars, const Launches& launches) const {
  Scalars values = scalars;
  values.merge(counters_of(launches));
  values.try_emplace("work", task_.declared_work.amount(scalars));
  std::vector<Finding> findings;
  for (const Rule& rule : task_.rules) {
    if (std::ranges::count(findings, rule.kind, &Finding::kind) > 0) continue;
    const std::string breach =
        rule.measure ? breach_of_bounds(rule, values) : breach_of_order(rule.instructions, launches);
    if (!breach.empty())
      findings.push_back({.kind = rule.kind, .message = rule.demand + " " + breach, .cure = rule.cure});
  }
  settle_severities(findings, true, false, task_.policy.advice);
  return findings;
}

std::vector<Finding> RuleJudge::judge(const Scalars& scalars, const Launches& launches) {
  has_judged_ = true;
  return broken_rules(scalars, launches);
}

void RuleJudge::file(const std::vector<Finding>& breaches, std::vector<Finding>& findings,
                     std::vector<Finding>& tolerated) const {
  for (const Finding& breach : breaches)
    (is_broken_rule(breach) && task_.policy.rule_cost < 1 ? tolerated : findings).push_back(breach);
}

void RuleJudge::note_right_call(std::size_t case_index, const Scalars& scalars, const Launches& launches) {
  substitutes_.push_back({scalars, {case_index, broken_rules(scalars, launches)}});
}

bool RuleJudge::can_stand_for(const Scalars& scalars, const Scalars& designated) const {
  const auto is_long_enough = [](long side, long other) {
    return static_cast<double>(side) >= least_share_of_each_side * static_cast<double>(other);
  };
  return task_.work(scalars) >= least_share_of_work * task_.work(designated) &&
         std::ranges::all_of(task_.arguments, [&](const Argument& argument) {
           return std::ranges::equal(argument.dimensions(scalars), argument.dimensions(designated),
                                     is_long_enough);
         });
}

std::optional<RuleJudge::Breach> RuleJudge::judge_substitute() const {
  const Substitute* largest = nullptr;
  for (const Substitute& each : substitutes_) {
    const bool tells = std::ranges::any_of(
        failed_sizes_, [&](const Scalars& size) { return can_stand_for(each.scalars, size); });
    if (tells && (largest == nullptr || task_.work(each.scalars) > task_.work(largest->scalars)))
      largest = &each;
  }
  if (has_judged_ || largest == nullptr) return std::nullopt;
  Breach breach = largest->breach;
  for (Finding& finding : breach.findings)
    finding.message.insert(0, "at " + task_.size_name(largest->scalars) + ": ");
  return breach;
}

}  // namespace warpgrade::judge
