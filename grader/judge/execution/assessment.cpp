#include "judge/execution/assessment.hpp"

#include <algorithm>
#include <filesystem>

#include "judge/execution/kept_answers.hpp"
#include "judge/execution/staff_lines.hpp"

namespace warpgrade::judge {
namespace {

// What ended a call stays an error for want of another, as the submission may have led the staff's code to
// it.
void excuse_staff_code(const Task& task, bool is_failed, CallResult& call) {
  std::vector<Finding> excused = call.record.findings;
  for (Finding& finding : excused) {
    if (!lies_in(call.staff_files, finding) || finding.kind == FindingKind::unsupported ||
        finding.blame == Blame::submission)
      continue;
    finding.severity = Severity::advice;
    if (is_failed) {
      finding.cure = "This is in code that the course provides. Check whether your code has led to it.";
      continue;
    }
    finding.cure = std::filesystem::exists(task.solution())
                       ? "This is in code that the course provides. By itself it costs you no points."
                       : "This is in code that the course provides. It costs you points only if your code "
                         "leads to it, for example with a wrong index. The staff's run checks that.";
  }
  if (call.returned || has_error(excused)) call.record.findings = std::move(excused);
}

}  // namespace

void settle_severities(std::vector<Finding>& findings, bool returned, bool output_is_wrong,
                       const std::set<FindingKind>& advice) {
  // A call that was stopped has no result for them to have spoilt.
  const bool harmful = output_is_wrong || (!returned && !has_kind(findings, FindingKind::timeout));
  for (Finding& finding : findings) {
    const bool is_suspect =
        finding.kind == FindingKind::uninitialized_read || finding.kind == FindingKind::bad_launch;
    if (is_suspect && harmful) finding.severity = Severity::error;
    if (advice.contains(finding.kind)) finding.severity = Severity::advice;
  }
  if (returned || has_error(findings)) return;
  findings.push_back({.kind = FindingKind::unwritten_output, .message = "the call ended without a result"});
}

Inputs kept_inputs(const GradingContext& context, const Oracle& oracle, const Case& graded,
                   const AnswerSlot& slot) {
  Inputs inputs = oracle.inputs_of(graded, slot.seed, context.threads());
  inputs.answer_slot = slot;
  return inputs;
}

Comparison assess(const GradingContext& context, const Oracle& oracle, const Inputs& inputs, CallResult& call,
                  std::optional<std::uint64_t> projection_seed) {
  std::vector<Finding>& findings = call.record.findings;
  Comparison comparison;
  if (call.returned && oracle.task().is_program) {
    comparison = compare_texts(oracle, inputs, oracle.answer(inputs), call.written);
  } else if (call.returned) {
    comparison = compare_outputs(oracle, inputs, answers_for(context, oracle, inputs), call.outputs,
                                 context.threads(), projection_seed);
    // Timed calls do not bring their inputs back.
    if (!projection_seed) {
      for (Finding& changed : changed_inputs(oracle.task(), inputs, call.outputs))
        findings.push_back(std::move(changed));
    }
  }
  settle_severities(findings, call.returned, comparison.wrong > 0, oracle.task().policy.advice);
  excuse_staff_code(oracle.task(), comparison.wrong > 0, call);
  settle_severities(comparison.findings, true, false, oracle.task().policy.advice);
  return comparison;
}

}  // namespace warpgrade::judge
