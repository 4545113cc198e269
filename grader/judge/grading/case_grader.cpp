#include "judge/grading/case_grader.hpp"

#include <fmt/format.h>

#include "judge/execution/assessment.hpp"
#include "judge/grading/rules.hpp"
#include "judge/runtime/measurement.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {
namespace {

void append(std::vector<Finding>& all, const std::vector<Finding>& more, const std::string& preface = "") {
  for (const Finding& finding : more) all.emplace_back(finding).message.insert(0, preface);
}

}  // namespace

std::uint64_t CaseGrader::seed_of(const Case& graded, int call) const {
  return derive_seed(graded.hidden ? session_.settings.secret_seed : session_.settings.seed,
                     fmt::format("{}/{}/{}", task_.name, graded.name, call));
}

void CaseGrader::make_calls(const Case& graded, const Caller& caller, CaseResult& result) {
  for (int number = 0; number < graded.calls && !has_error(result.findings); ++number) {
    std::optional<Inputs> own;
    if (given_ == nullptr) {
      own = graded.data.empty()
                ? prepared_inputs(session_, oracle_, graded.scalars, graded.values, seed_of(graded, number))
                : read_data_file(task_, graded.data, session_.threads());
    }
    const Inputs& inputs = own ? *own : *given_;
    CallResult call = caller(inputs);
    if (has_kind(call.record.findings, FindingKind::timeout)) ++timeouts_;
    const Comparison comparison = assess(session_, oracle_, inputs, call, Coverage::all, 0);
    append(result.findings, call.record.findings);
    append(result.findings, comparison.findings,
           number == 0 ? "" : "called again with new values at the same addresses, ");
    result.mismatch = comparison.mismatch;
    result.printed = std::move(call.printed);
    if (graded.judges_rules && !has_error(result.findings)) {
      std::vector<Finding> broken = broken_rules(task_.rules, inputs.scalars, call.record.launches);
      settle_severities(broken, true, false, session_.assignment.advice);
      append(result.findings, broken);
    }
  }
}

void CaseGrader::check_on_cpu(const Case& graded, CaseResult& result) {
  if (!cpu_) cpu_.emplace(session_, task_, build_, session_.assignment.target);
  const auto caller = [&](const Inputs& inputs) {
    const double budget = leniency() * static_cast<double>(task_.budget(inputs.scalars));
    CallResult call =
        cpu_->call(inputs, {.instruction_budget = static_cast<std::uint64_t>(budget)}, host_leniency());
    for (const auto& launch : call.record.launches)
      most_shared_bytes_ = std::max(most_shared_bytes_, launch.shared_bytes);
    return call;
  };
  make_calls(graded, caller, result);
}

bool CaseGrader::run_on_gpu(const Case& graded, GpuRunner& gpu, bool with_large, CaseResult& result) {
  Case small = graded;
  small.judges_rules = false;
  const auto caller = [&](const Inputs& inputs) {
    const double seconds = 2 * session_.assignment.host_seconds + task_.multiply_adds(inputs.scalars) / 1e10;
    CallResult call = gpu.call(inputs, seconds * host_leniency(), Purpose::checking);
    if (given_ != nullptr && call.returned) result.ms = call.sample.call;
    return call;
  };
  CaseResult seen;
  make_calls(small, caller, seen);
  std::string preface = "on the GPU: ";

  bool finished = true;
  if (graded.large && with_large && !has_error(seen.findings)) {
    const Case large{.name = graded.name + "/large",
                     .scalars = *graded.large,
                     .values = graded.values,
                     .hidden = graded.hidden};
    const int earlier_timeouts = timeouts_;
    CaseResult larger;
    make_calls(
        large, [&](const Inputs& inputs) { return gpu.call(inputs, large_call_seconds, Purpose::checking); },
        larger);
    finished = std::exchange(timeouts_, earlier_timeouts) == earlier_timeouts;
    if (finished && has_error(larger.findings)) {
      seen = std::move(larger);
      preface = "on the GPU, at " + task_.size_name(*graded.large) + ": ";
    }
  }
  // The CPU device's advice names lines, so the GPU's is of use only beside a failure.
  if (has_error(seen.findings)) {
    append(result.findings, seen.findings, preface);
    result.mismatch = seen.mismatch;
  }
  if (has_error(seen.findings) || result.printed.empty()) result.printed = seen.printed;
  return finished;
}

}  // namespace warpgrade::judge
