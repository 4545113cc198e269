#include <algorithm>

#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {
namespace {

bool breaks_a_rule(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings,
                             [](const Finding& it) { return verdict_of({it}) == Verdict::rule_violation; });
}

void add_runtime_points(const TaskResult& result, double open_share, Score& score) {
  const Timed& timed = *result.task.timed;
  if (const auto& runtime = result.runtime.runtime) {
    const double earned = timed.points * timed.curve.share_at(runtime->ms / runtime->reference_ms);
    score.runtime_points = earned * score.share;
    score.open_points += earned * open_share;
  } else if (result.runtime.open) {
    score.open_points += timed.points * (score.share + open_share);
  }
  score.points += score.runtime_points;
}

}  // namespace

Verdict forfeit_of(const TaskResult& result) {
  if (!result.not_started.empty()) return Verdict::not_started;
  const Verdict built = verdict_of(result.build_findings);
  if (built == Verdict::compile_error || built == Verdict::rule_violation) return built;
  const bool broken = breaks_a_rule(result.runtime.findings) ||
                      std::ranges::any_of(result.cases, breaks_a_rule, &CaseResult::findings);
  return broken ? Verdict::rule_violation : Verdict::passed;
}

Score score_task(const TaskResult& result, bool with_hidden) {
  const Task& task = result.task;
  const Verdict forfeit = forfeit_of(result);
  Score score{.hidden_points = task.hidden_points};
  std::vector<Finding> findings = result.runtime.findings;
  double possible = 0;
  for (std::size_t index = 0; index < task.cases.size(); ++index) {
    const Case& each = task.cases[index];
    if (each.hidden && !with_hidden) continue;
    if (each.hidden) score.hidden_points = 0;
    const CaseResult& outcome = result.cases[index];
    Verdict verdict = outcome.finished ? verdict_of(outcome.findings) : Verdict::not_graded;
    if (verdict != Verdict::not_graded)
      findings.insert(findings.end(), outcome.findings.begin(), outcome.findings.end());
    if (forfeit != Verdict::passed && (verdict == Verdict::passed || verdict == Verdict::not_graded))
      verdict = forfeit;
    score.cases.push_back({index, verdict, verdict == Verdict::passed ? each.points : 0});
    score.points += score.cases.back().points;
    score.open_points += verdict == Verdict::not_graded ? each.points : 0;
    possible += each.points;
  }
  score.share = score.points / possible;
  score.verdict = score.open_points > 0 ? Verdict::not_graded : verdict_of(findings);
  if (score.verdict == Verdict::passed) score.verdict = forfeit;
  if (task.timed) add_runtime_points(result, score.open_points / possible, score);
  return score;
}

}  // namespace warpgrade::judge
