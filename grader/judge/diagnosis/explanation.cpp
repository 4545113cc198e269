#include "judge/diagnosis/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/diagnosis/failed_call.hpp"
#include "judge/diagnosis/sizes.hpp"
#include "judge/diagnosis/wrong_element.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// An explanation recomputes the case, and must not hold up the first feedback.
constexpr double most_work_to_explain = 2e7;

bool has_only_wrong_values(const std::vector<Finding>& findings) {
  return std::ranges::all_of(
      findings, [](const Finding& it) { return it.severity != Severity::error || is_wrong_output(it); });
}

std::vector<std::vector<Finding>*> public_findings(TaskResult& result) {
  std::vector<std::vector<Finding>*> all;
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    if (!result.task.cases[index].hidden) all.push_back(&result.cases[index].findings);
  }
  for (RuntimeOutcome& runtime : result.runtimes) all.push_back(&runtime.findings);
  return all;
}

// At another size, the same wrong index may leave the array.
void share_cause(const Finding& cause, TaskResult& result) {
  const auto follows = [&](const Finding& it) {
    return it.severity != Severity::error || is_wrong_output(it) || it.where == cause.where ||
           std::ranges::count(cause.notes, it.where, &Note::where) > 0;
  };
  for (std::vector<Finding>* findings : public_findings(result)) {
    const auto is_stray_access = [](const Finding& it) { return it.kind == FindingKind::out_of_bounds; };
    if (std::ranges::any_of(*findings, is_stray_access) && std::ranges::all_of(*findings, follows) &&
        std::ranges::none_of(*findings, &Finding::is_cause))
      findings->push_back(cause);
  }
}

// Beside another error, values may be wrong in any way at all. A wrong index can have caused that error.
bool explains(const Explanation& explanation, const std::vector<Finding>& findings) {
  const auto is_at_its_line = [&](const Finding& it) {
    const SourceLocation& where = explanation.finding.where;
    return it.severity != Severity::error || is_wrong_output(it) || it.where == where ||
           std::ranges::count(it.notes, where, &Note::where) > 0;
  };
  const std::optional<Pattern>& pattern = explanation.pattern;
  return has_only_wrong_values(findings) ||
         (pattern &&
          (pattern->is_wrong_index || (pattern->is_shift && std::ranges::all_of(findings, is_at_its_line))));
}

// An input is loaded into a tile at one line, but an overrun of the tile shows the wrong index at another.
void move_to_overrun_tile(Finding& cause, const std::vector<Finding>& findings) {
  const auto overrun = std::ranges::find_if(findings, [](const Finding& it) {
    return it.kind == FindingKind::out_of_bounds && it.place.bytes != 0 && it.place.allocation == 0;
  });
  if (overrun == findings.end()) return;
  cause.where = overrun->where;
  for (Note& note : cause.notes) note.where = overrun->where;
}

// Whether the cases fail just where threads leave before a barrier.
bool fails_only_with_leavers(const TaskResult& result) {
  bool has_passed = false;
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    const CaseResult& outcome = result.cases[index];
    if (result.task.cases[index].hidden) continue;
    const bool has_leavers = std::ranges::any_of(outcome.findings, tells_of_leavers);
    if (has_error(outcome.findings) && !has_leavers) return false;
    has_passed = has_passed || (outcome.scalars && !has_leavers);
  }
  return has_passed;
}

// A grid that rounds down is empty at small sizes. At others it leaves out results, or else the last terms.
bool blame_short_grid(Finding cause, bool says_little, CaseResult& failed, TaskResult& result) {
  std::vector<CaseResult*> spoilt{&failed};
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    CaseResult& outcome = result.cases[index];
    if (result.task.cases[index].hidden) continue;
    const auto launch = std::ranges::find_if(outcome.findings, tells_of_empty_grid);
    if (launch != outcome.findings.end()) {
      cause.where = launch->where;
      cause.cure = launch->cure;
      if (&outcome != &failed) spoilt.push_back(&outcome);
    } else if (outcome.mismatch && outcome.mismatch->unwritten > 0) {
      return false;
    }
  }
  if (spoilt.size() == 1) return false;
  if (says_little) cause.notes.clear();
  cause.message = "the grid is rounded down, so the last elements get no thread";
  for (CaseResult* outcome : spoilt) outcome->findings.push_back(as_cause(cause));
  return true;
}

void explain_wrong_values(Trials& trials, const Code& code, const Sizes& sizes, CaseResult& failed,
                          TaskResult& result) {
  const Task& task = trials.oracle().task();
  const std::size_t output = *task.index_of(failed.mismatch->argument);
  const bool stands_alone = has_only_wrong_values(failed.findings);
  const auto fails = [&](const Scalars& scalars) {
    const CheckedCall checked = trials.check(scalars);
    return has_kind(checked.comparison.findings, FindingKind::mismatch) &&
           (!stands_alone || has_only_wrong_values(checked.call.record.findings));
  };
  const Scalars tiny = sizes.shrunk(*failed.scalars, fails);
  std::optional<Explanation> first = explain_wrong_element(trials, tiny, output);
  if (!first || !explains(*first, failed.findings)) return;
  if (!first->pattern && fails_only_with_leavers(result)) {
    const Finding leavers = *std::ranges::find_if(failed.findings, tells_of_leavers);
    failed.findings.push_back(
        as_cause(leaving_early(code, leavers, "done their part of the work after the barrier")));
    return;
  }
  const bool says_little = !first->pattern || first->pattern->is_vague;
  if ((says_little || first->pattern->site == Pattern::Site::end) &&
      blame_short_grid(first->finding, says_little, failed, result))
    return;
  if (first->finding.message.ends_with("read transposed") && code.mentions("col_major"))
    first->finding.cure += task.has_choices()
                               ? " Its wmma fragment must have that layout."
                               : " A wmma fragment for such a matrix is row_major, not col_major.";
  move_to_overrun_tile(first->finding, failed.findings);
  Finding& cause = failed.findings.emplace_back(as_cause(first->finding));
  if (first->pattern && (first->pattern->is_wrong_index || first->pattern->is_shift))
    share_cause(cause, result);
  // What goes wrong from tile to tile needs several of them to show.
  const std::optional<Scalars> larger = sizes.grown(tiny);
  if (first->pattern || !larger || !fails(*larger)) return;
  if (const auto second = explain_wrong_element(trials, *larger, output); second && second->pattern)
    cause = as_cause(second->finding);
}

// The first value in <<<...>>> should follow the size, and the second stay as it is.
void explain_swapped_launch(TaskResult& result) {
  constexpr double smallest_usual_block = 16;
  using Shape = std::array<std::uint32_t, 3>;
  std::map<std::string, std::pair<std::set<Shape>, std::set<Shape>>> shapes;
  for (const CaseResult& outcome : result.cases) {
    for (const auto& request : outcome.launch_requests) {
      shapes[request.kernel].first.insert(request.grid);
      shapes[request.kernel].second.insert(request.block);
    }
  }
  for (const auto& [kernel, seen] : shapes) {
    const auto& [x, y, z] = *seen.first.begin();
    if (seen.first.size() > 1 || seen.second.size() < 2 ||
        static_cast<double>(x) * y * z < smallest_usual_block)
      continue;
    Finding cause{
        .kind = FindingKind::bad_launch,
        .message = fmt::format(
            "the grid and the block of {} seem swapped: the block grows with the size, and the grid does not",
            kernel),
        .cure =
            "The grid comes first: <<<blocks, threads in a block>>>. Round the number of blocks up, and "
            "guard the kernel."};
    std::set<std::string> reasons;
    std::set<std::vector<Finding>*> spoilt;
    for (std::vector<Finding>* findings : public_findings(result)) {
      std::erase_if(*findings, [&](const Finding& it) { return it.message == cause.message; });
      for (const Finding& finding : *findings) {
        if (finding.kind != FindingKind::bad_launch || !toolchain::contains(finding.message, kernel + "<<<"))
          continue;
        cause.where = finding.where;
        if (reasons.insert(finding.cure).second) cause.notes.push_back({.text = finding.message});
        spoilt.insert(findings);
      }
    }
    for (std::vector<Finding>* findings : spoilt) findings->push_back(as_cause(cause));
  }
}

}  // namespace

void explain_failures(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
                      TaskResult& result) try {
  const Task& task = oracle.task();
  std::vector<SizeOutcome> outcomes;
  std::optional<std::size_t> failing;
  std::optional<std::size_t> chosen;
  const auto merit = [&](std::size_t index) {
    return std::pair(has_only_wrong_values(result.cases[index].findings),
                     -task.work(*result.cases[index].scalars));
  };
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    const CaseResult& outcome = result.cases[index];
    if (!outcome.scalars || task.cases[index].hidden) continue;
    const Verdict verdict = verdict_of(outcome.findings);
    if (verdict == Verdict::timeout || verdict == Verdict::not_graded) return;
    const bool failed = verdict == Verdict::wrong_answer || verdict == Verdict::runtime_error;
    outcomes.push_back({*outcome.scalars, failed});
    if (failed) failing = index;
    const bool wants_explaining = outcome.mismatch && has_kind(outcome.findings, FindingKind::mismatch) &&
                                  std::ranges::none_of(outcome.findings, &Finding::is_cause) &&
                                  task.work(*outcome.scalars) <= most_work_to_explain;
    if (wants_explaining && (!chosen || merit(index) > merit(*chosen))) chosen = index;
  }
  if (!failing) return;
  explain_swapped_launch(result);
  // Inputs that are spelt out, or made to measure, say nothing of what other sizes should look like.
  const auto is_given = [](const Case& it) {
    return !it.hidden && (it.names_npz_file() || !it.given.empty());
  };
  const auto leaves_sizes_open = [&](const Case& it) {
    return it.data.empty() && !task.is_complete(it.scalars);
  };
  if (task.is_program || !oracle.has_code() || is_given(task.cases[chosen.value_or(*failing)]) ||
      std::ranges::any_of(task.cases, [&](const Case& it) { return !it.hidden && leaves_sizes_open(it); }))
    return;
  Trials trials(context, oracle, build, task.cases[chosen.value_or(*failing)]);
  const Sizes sizes(task, outcomes);
  if (chosen) explain_wrong_values(trials, Code(build.texts), sizes, result.cases[*chosen], result);
  result.condition_of_failure =
      sizes.condition_of_failure([&](const Scalars& scalars) { return !trials.check(scalars).is_right(); });
} catch (const OutOfTrials&) {  // NOLINT(bugprone-empty-catch): what was found so far stands.
} catch (const GraderError&) {  // The grade needs no explanation.
  context.settings.deadline.check();
}

void revise_explanation(TaskResult& result) {
  explain_swapped_launch(result);
  std::optional<Condition>& condition = result.condition_of_failure;
  const auto refute = [&](const std::vector<Finding>& findings, const Scalars& scalars) {
    if (condition && has_error(findings) && !(result.task.is_complete(scalars) && condition->holds(scalars)))
      condition.reset();
  };
  for (std::size_t index = 0; index < result.cases.size() && condition; ++index) {
    const CaseResult& outcome = result.cases[index];
    const Case& graded = result.task.cases[index];
    if (!graded.hidden && outcome.scalars && !condition->holds(*outcome.scalars))
      refute(outcome.findings, graded.large.value_or(*outcome.scalars));
  }
  for (const Timed& timed : result.task.timed)
    refute(result.runtimes[timed.number].findings, timed.at.scalars);
}

}  // namespace warpgrade::judge
