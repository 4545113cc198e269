#include "judge/report/task_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include <fmt/format.h>
#include "judge/execution/assessment.hpp"
#include "judge/report/findings_report.hpp"
#include "judge/report/runtime_report.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

json mismatch_report(const Mismatch& mismatch) {
  json out;
  out["argument"] = mismatch.argument;
  out["shape"] = mismatch.shape;
  out["index"] = mismatch.index;
  out["got"] = mismatch.got;
  out["expected"] = mismatch.expected;
  out["bound"] = mismatch.bound.empty() ? "0" : mismatch.bound;
  out["wrong"] = mismatch.wrong;
  out["unwritten"] = mismatch.unwritten;
  out["total"] = mismatch.total;
  out["map"] = mismatch.map;
  out["picture"] = mismatch.picture;
  return out;
}

json case_report(const std::string& name, const Case& graded, const CaseScore& score, CaseResult shown) {
  std::ranges::stable_sort(shown.findings, outranks);
  std::vector<std::string> kinds;
  for (const Finding& finding : shown.findings) {
    const std::string kind(warpgrade::name(finding.kind));
    if (finding.severity == Severity::error && std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  json out;
  out["name"] = report_text(name);
  out["hidden"] = graded.hidden;
  out["verdict"] = verdict_name(score.verdict);
  out["score"] = rounded_points(score.points);
  out["max_score"] = rounded_points(graded.points);
  out["kinds"] = kinds;
  out["detail"] = kinds.empty() ? "" : report_text(shown.findings.front().message);
  out["output"] = shown.printed;
  out["ms"] = shown.ms ? json(*shown.ms) : json();
  for (const auto& [argument, role, shape, rows, wrong] : shown.values)
    out["values"].push_back(
        {{"argument", argument}, {"role", role}, {"shape", shape}, {"rows", rows}, {"wrong", wrong}});
  out["mismatch"] = shown.mismatch ? mismatch_report(*shown.mismatch) : json();
  return out;
}

void add_policy_notices(const TaskResult& result, const Score& score, std::vector<std::string>& notices) {
  std::vector<Finding> tolerated;
  for (const CaseScore& scored : score.cases) {
    if (!result.task.cases[scored.index].hidden)
      std::ranges::copy(result.cases[scored.index].tolerated, std::back_inserter(tolerated));
  }
  for (const RuntimeOutcome& runtime : result.runtimes)
    std::ranges::copy(runtime.tolerated, std::back_inserter(tolerated));
  const Policy& policy = result.task.policy;
  if (std::ranges::any_of(tolerated, is_broken_rule))
    notices.push_back(
        fmt::format("A broken rule costs {:g}% of this task's points.", 100 * policy.rule_cost));
  if (!std::ranges::all_of(tolerated, is_broken_rule))
    notices.push_back(
        fmt::format("A case that has an error keeps {:g}% of its points if its output is correct.",
                    100 * policy.share_with_finding));
}

// A line that the compiler never saw, or a missing return, explains a failure better than the failure's
// pattern does.
std::vector<Finding> with_cause_in_source(std::vector<Finding> findings, const TaskResult& result) {
  const auto cause = std::ranges::find_if(result.build_findings, &Finding::is_cause);
  if (cause == result.build_findings.end() || !has_error(findings) ||
      verdict_of(findings) == Verdict::not_graded)
    return findings;
  std::erase_if(findings, [](const Finding& it) { return it.is_cause && it.severity == Severity::advice; });
  for (Finding& finding : findings) finding.is_cause = false;
  findings.push_back(*cause);
  return findings;
}

// Fills in "cases" and "findings". Returns whether a case that counts is provisional.
bool add_cases_and_findings(json& out, const TaskResult& result, const Score& score, View view) {
  json cases = json::array();
  const Task& task = result.task;
  std::vector<FindingsOfCase> findings;
  const auto gather = [&](const std::vector<Finding>& more, const std::string& case_name, double points,
                          double work) {
    const Verdict verdict = verdict_of(more);
    const bool costs_all = verdict == Verdict::not_graded || verdict == Verdict::rule_violation;
    findings.push_back({case_name, more, costs_all ? task.max_score() : points, work});
  };
  // What the CPU device lacks is told with the cases that it kept from running.
  if (verdict_of(result.build_findings) != Verdict::not_graded)
    gather(result.build_findings, "", task.max_score(), 0);
  bool provisional = false;
  int hidden_count = 0;
  for (const CaseScore& scored : score.cases) {
    const Case& graded = task.cases[scored.index];
    const std::string name = graded.hidden ? "hidden " + std::to_string(++hidden_count) : graded.name;
    CaseResult shown = graded.hidden && view != View::staff ? CaseResult{} : result.cases[scored.index];
    shown.findings = all_findings(shown);
    cases.push_back(case_report(name, graded, scored, shown));
    if (graded.hidden && view == View::staff) cases.back()["size"] = graded.name;
    gather(with_cause_in_source(shown.findings, result), name, graded.points,
           shown.scalars && !graded.hidden ? task.work(*shown.scalars) : INFINITY);
    provisional = provisional || result.cases[scored.index].provisional;
  }
  for (const Timed& timed : task.timed) {
    const RuntimeOutcome& runtime = result.runtimes[timed.number];
    const std::vector<Finding> found = all_findings(runtime);
    const std::string name = task.timed.size() > 1 ? "timed " + timed.at.name : "timed";
    if (has_error(found)) {
      cases.insert(cases.end() - hidden_count,
                   case_report(name, {}, {0, verdict_of(found), 0},
                               {.findings = found, .mismatch = runtime.mismatch}));
    }
    gather(found, name, timed.points, INFINITY);
  }
  out["cases"] = cases;
  out["findings"] =
      findings_report(ranked_by_cause(std::move(findings),
                                      result.condition_of_failure ? result.condition_of_failure->text : ""),
                      result);
  return provisional;
}

std::string summary_of(const TaskResult& result, const Score& score, const json& findings, View view) {
  if (score.verdict == Verdict::passed) return "";
  if (score.verdict == Verdict::not_started) return result.not_started;
  if (result.ungraded) return report_text(result.ungraded->reason, 4000);
  if (score.verdict == Verdict::not_graded && !result.failure.empty())
    return report_text(result.failure, 4000);
  if (view == View::staff && !result.hidden_failure.empty()) return report_text(result.hidden_failure);
  if (!findings.empty() && findings[0]["severity"] == "error") return findings[0]["message"];
  return score.verdict == Verdict::not_graded ? "a hidden case could not be graded" : "a hidden case failed";
}

}  // namespace

double rounded_points(double points) {
  // Two decimals more than anyone is shown, so that a sum of rounded parts still shows as the whole does.
  constexpr double steps_per_point = 1e4;
  return std::round(points * steps_per_point) / steps_per_point;
}

json task_report(const TaskResult& result, View view) {
  const Task& task = result.task;
  const Score score = score_task(result, view != View::public_only);
  json out;
  const bool provisional = add_cases_and_findings(out, result, score, view);
  out["name"] = task.name;
  out["title"] = task.title;
  out["file"] = report_text(result.file.string());
  out["signature"] = task.signature();
  out["verdict"] = verdict_name(score.verdict);
  out["summary"] = summary_of(result, score, out["findings"], view);
  out["score"] = rounded_points(score.points);
  out["max_score"] = rounded_points(task.max_score());
  out["open_points"] = rounded_points(score.open_points);
  out["hidden_points"] = rounded_points(score.hidden_points);
  out["device"] = result.on_gpu ? "gpu" : "cpu";
  out["provisional"] = provisional || result.quick;
  out["cached"] = false;
  out["file_hashes"] = json::object();
  for (const auto& [file, hash] : result.file_hashes) out["file_hashes"][report_text(file)] = hash;
  out["compiler_output"] = result.compiler_output;
  out["runtime"] = runtime_report(result, score);
  out["runtime_max_points"] = rounded_points(task.runtime_points());
  out["runtime_note"] = report_text(runtime_note(result), 1000 * std::max<std::size_t>(1, task.timed.size()));

  if (result.ungraded && !result.ungraded->kind.empty()) out["doubt"] = result.ungraded->kind;

  std::vector<Flag> flags = result.flags;
  for (const RuntimeOutcome& runtime : result.runtimes)
    std::ranges::copy(runtime.flags, std::back_inserter(flags));
  std::vector<std::string> notices = result.notices;
  add_policy_notices(result, score, notices);
  for (std::string& notice : notices) notice = report_text(notice, 4000);
  out["notices"] = notices;
  if (provisional) {
    flags.push_back({"provisional",
                     "The CPU device cannot run this solution, so it was graded on the GPU alone. It was not "
                     "checked for memory errors, races or barriers, nor against the task's rules."});
    out["notices"].push_back(flags.back().message);
  }
  if (view != View::staff) return out;
  out["flags"] = json::array();
  for (const Flag& flag : flags) {
    json& entry = out["flags"].emplace_back();
    entry["kind"] = flag.kind;
    entry["message"] = report_text(flag.message);
  }
  return out;
}

}  // namespace warpgrade::judge
