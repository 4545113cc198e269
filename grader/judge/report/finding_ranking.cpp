#include "judge/report/finding_ranking.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "judge/grading/verdict.hpp"

namespace warpgrade::judge {
namespace {

// The compiler and the model may have several things to say about one line, or about none.
std::string identity_of(const Finding& finding) {
  const bool says_several =
      finding.kind == FindingKind::compile || finding.kind == FindingKind::performance ||
      finding.kind == FindingKind::forbidden_library || finding.kind == FindingKind::unsupported;
  return std::string(name(finding.kind)) + " " + std::to_string(finding.where.line) + " " +
         finding.where.file + (says_several ? finding.message : "") + (finding.is_cause ? " cause" : "");
}

bool is_error(const Finding& finding) { return finding.severity == Severity::error; }

// Puts the case's cause or gravest error first.
void rank_findings(FindingsOfCase& shown) {
  std::ranges::stable_sort(shown.findings, outranks);
  if (!has_error(shown.findings)) return;
  const auto cause = std::ranges::find_if(shown.findings, &Finding::is_cause);
  if (cause == shown.findings.end()) return;
  cause->severity = Severity::error;
  std::rotate(shown.findings.begin(), cause, cause + 1);
}

bool follows_from(const Finding& lead, const Finding& finding) {
  const bool is_same_matter =
      lead.is_cause && lead.kind == finding.kind && lead.kind != FindingKind::api_error;
  return (is_error(finding) && (lead.is_cause || (is_wrong_output(finding) && !is_wrong_output(lead)))) ||
         is_same_matter;
}

struct RootCause {
  const FindingsOfCase* smallest;
  double points_lost = 0;
};

std::vector<RootCause> faults_in(const std::vector<FindingsOfCase>& cases) {
  std::vector<const FindingsOfCase*> failed;
  for (const FindingsOfCase& shown : cases) {
    if (has_error(shown.findings)) failed.push_back(&shown);
  }
  // A case that shows only a known symptom belongs to its fault, so those with a cause come first.
  std::ranges::stable_sort(failed, {}, [](const FindingsOfCase* it) {
    const Finding& lead = it->findings.front();
    return std::tuple(!lead.is_cause, is_wrong_output(lead), it->work);
  });
  std::vector<RootCause> faults;
  std::map<std::string, std::size_t> fault_of;
  for (const FindingsOfCase* shown : failed) {
    const Finding& lead = shown->findings.front();
    const auto [known, is_new] = fault_of.try_emplace(identity_of(lead), faults.size());
    if (is_new) faults.push_back({shown});
    faults[known->second].points_lost += shown->points_lost;
    for (const Finding& finding : shown->findings) {
      if (is_error(finding)) fault_of.try_emplace(identity_of(finding), known->second);
    }
  }
  std::ranges::stable_sort(faults, std::greater(), &RootCause::points_lost);
  return faults;
}

}  // namespace

std::vector<CaseFinding> ranked_by_cause(std::vector<FindingsOfCase> cases, const std::string& condition) {
  std::ranges::for_each(cases, rank_findings);
  std::vector<CaseFinding> ordered;
  std::set<std::string> seen;
  const auto add = [&](const Finding& finding, const std::string& case_name, bool is_symptom) {
    if (!seen.insert(identity_of(finding)).second) return;
    if (is_symptom && !is_error(finding)) return;  // Its cause has said it all.
    ordered.push_back({finding, case_name, is_symptom});
    if (is_symptom) ordered.back().finding.cure.clear();
  };
  const std::vector<RootCause> faults = faults_in(cases);
  for (const RootCause& fault : faults) {
    const auto& [name, findings, points, work] = *fault.smallest;
    add(findings.front(), name, false);
    for (const bool symptoms : {true, false}) {
      for (const Finding& finding : findings) {
        if (symptoms ? follows_from(findings.front(), finding) : is_error(finding))
          add(finding, name, symptoms);
      }
    }
  }
  if (faults.size() == 1 && !condition.empty())
    ordered.front().finding.message += "; it fails only when " + condition;
  for (const bool errors : {true, false}) {
    for (const FindingsOfCase& shown : cases) {
      for (const Finding& finding : shown.findings) {
        if (is_error(finding) != errors || finding.is_cause) continue;
        const auto repeats = [&](const CaseFinding& it) {
          return it.finding.is_cause && it.finding.kind == finding.kind && it.finding.where == finding.where;
        };
        if (!errors && std::ranges::any_of(ordered, repeats)) continue;
        const bool is_echo = errors && is_wrong_output(finding) && !is_wrong_output(shown.findings.front());
        add(finding, shown.name, faults.size() == 1 && errors && (is_echo || ordered.back().is_symptom));
      }
    }
  }
  return ordered;
}

}  // namespace warpgrade::judge
