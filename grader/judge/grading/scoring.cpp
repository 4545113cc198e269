#include <algorithm>

#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {
namespace {

bool breaks_a_rule(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, is_broken_rule);
}

// The share of all points that tolerated breaches leave. Rules are never judged on hidden cases.
double share_after_rules(const TaskResult& result) {
  const bool broken = std::ranges::any_of(result.cases, breaks_a_rule, &CaseResult::tolerated) ||
                      std::ranges::any_of(result.runtimes, breaks_a_rule, &RuntimeOutcome::tolerated);
  return broken ? 1 - result.task.policy.rule_cost : 1;
}

void add_runtime_points(const Timed& timed, const RuntimeOutcome& outcome, double open_share, Score& score) {
  double& points = score.runtime_points.emplace_back();
  if (const auto& runtime = outcome.runtime) {
    const double earned = timed.points * timed.curve.share_at(runtime->ms / runtime->reference_ms);
    points = earned * score.share;
    score.open_points += earned * open_share;
  } else if (outcome.open) {
    score.open_points += timed.points * (score.share + open_share);
  }
  score.points += points;
}

}  // namespace

Verdict forfeit_of(const TaskResult& result) {
  if (!result.not_started.empty()) return Verdict::not_started;
  const Verdict built = verdict_of(result.build_findings);
  if (built == Verdict::compile_error || built == Verdict::rule_violation) return built;
  const bool broken = std::ranges::any_of(result.runtimes, breaks_a_rule, &RuntimeOutcome::findings) ||
                      std::ranges::any_of(result.cases, breaks_a_rule, &CaseResult::findings);
  return broken ? Verdict::rule_violation : Verdict::passed;
}

Score score_task(const TaskResult& result, bool with_hidden) {
  const Task& task = result.task;
  const Verdict forfeit = forfeit_of(result);
  const double left = forfeit == Verdict::passed ? share_after_rules(result) : 0;
  Score score{.hidden_points = task.hidden_points};
  std::vector<Finding> findings;
  for (const RuntimeOutcome& runtime : result.runtimes)
    std::ranges::move(all_findings(runtime), std::back_inserter(findings));
  double possible = 0;
  bool is_open = false;
  for (std::size_t index = 0; index < task.cases.size(); ++index) {
    const Case& each = task.cases[index];
    if (each.hidden && !with_hidden) continue;
    if (each.hidden) score.hidden_points = 0;
    const CaseResult& outcome = result.cases[index];
    Verdict verdict = outcome.finished ? verdict_of(all_findings(outcome)) : Verdict::not_graded;
    if (verdict != Verdict::not_graded)
      std::ranges::move(all_findings(outcome), std::back_inserter(findings));
    if (forfeit != Verdict::passed && (verdict == Verdict::passed || verdict == Verdict::not_graded))
      verdict = forfeit;
    const double kept = !outcome.finished || has_error(outcome.findings) ? 0
                        : std::ranges::all_of(outcome.tolerated, is_broken_rule)
                            ? 1
                            : task.policy.share_with_finding;
    score.cases.push_back({index, verdict, each.points * kept * left});
    score.points += score.cases.back().points;
    is_open = is_open || (verdict == Verdict::not_graded && each.points > 0);
    score.open_points += verdict == Verdict::not_graded ? each.points * left : 0;
    possible += each.points;
  }
  score.share = score.points / possible;
  score.verdict = is_open ? Verdict::not_graded : verdict_of(findings);
  if (score.verdict == Verdict::passed) score.verdict = forfeit;
  const double open_share = score.open_points / possible;
  for (const Timed& timed : task.timed)
    add_runtime_points(timed, result.runtimes[timed.number], open_share, score);
  return score;
}

}  // namespace warpgrade::judge
