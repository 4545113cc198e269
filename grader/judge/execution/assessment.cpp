#include "judge/execution/assessment.hpp"

#include "judge/execution/kept_answers.hpp"

namespace warpgrade::judge {

void settle_severities(std::vector<Finding>& findings, bool returned, bool spoilt,
                       const std::set<FindingKind>& advice) {
  // A call that was stopped has no result for them to have spoilt.
  const bool harmful = spoilt || (!returned && !has_kind(findings, FindingKind::timeout));
  for (Finding& finding : findings) {
    const bool is_suspect =
        finding.kind == FindingKind::uninitialized_read || finding.kind == FindingKind::bad_launch;
    if (is_suspect && harmful) finding.severity = Severity::error;
    if (advice.contains(finding.kind)) finding.severity = Severity::advice;
  }
  if (returned || has_error(findings)) return;
  findings.push_back({.kind = FindingKind::unwritten_output, .message = "the call ended without a result"});
}

Inputs prepared_inputs(const Session& session, const Oracle& oracle, const Scalars& scalars,
                       const std::map<std::string, ValueRange>& ranges, std::uint64_t seed) {
  Inputs inputs = random_inputs(oracle.task(), scalars, ranges, seed, session.threads());
  oracle.prepare(inputs);
  return inputs;
}

Inputs kept_inputs(const Session& session, const Oracle& oracle, const Scalars& scalars,
                   const std::map<std::string, ValueRange>& ranges, const AnswerSlot& slot) {
  Inputs inputs = prepared_inputs(session, oracle, scalars, ranges, slot.seed);
  inputs.answer_slot = slot;
  return inputs;
}

Comparison assess(const Session& session, const Oracle& oracle, const Inputs& inputs, CallResult& call,
                  std::optional<std::uint64_t> projection_seed) {
  std::vector<Finding>& findings = call.record.findings;
  Comparison comparison;
  if (call.returned) {
    comparison = compare_outputs(oracle, inputs, answers_for(session, oracle, inputs), call.outputs,
                                 session.threads(), projection_seed);
    // Timed calls do not bring their inputs back.
    if (!projection_seed) {
      for (Finding& changed : changed_inputs(oracle.task(), inputs, call.outputs))
        findings.push_back(std::move(changed));
    }
  }
  settle_severities(findings, call.returned, comparison.wrong > 0, session.assignment.advice);
  settle_severities(comparison.findings, true, false, session.assignment.advice);
  return comparison;
}

}  // namespace warpgrade::judge
