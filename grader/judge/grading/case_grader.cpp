#include "judge/grading/case_grader.hpp"

#include <fmt/format.h>

#include "judge/execution/assessment.hpp"
#include "judge/execution/limits.hpp"
#include "judge/runtime/measurement.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {
namespace {

// Even one thread for each output element does more on any GPU.
constexpr double least_gpu_work_per_second = 1e10;

void append(std::vector<Finding>& all, const std::vector<Finding>& more, const std::string& preface = "") {
  for (const Finding& finding : more) all.emplace_back(finding).message.insert(0, preface);
}

// What another size or device showed. Its output and its map matter only beside a failure.
void merge_result(CaseResult& result, const CaseResult& other, const std::string& preface) {
  append(result.findings, other.findings, preface);
  append(result.tolerated, other.tolerated, preface);
  if (!has_error(other.findings)) return;
  result.mismatch = other.mismatch;
  result.printed = other.printed;
}

Case large_form(const Case& graded) { return graded.resized(graded.name + "/large", *graded.large); }

// The task may let a call keep a share of its points if its numbers are right.
void tolerate_findings(const Task& task, CheckedCall& checked) {
  std::vector<Finding>& findings = checked.call.record.findings;
  if (task.policy.share_with_finding == 0 || !checked.call.returned ||
      has_error(checked.comparison.findings) || has_kind(findings, FindingKind::unsupported))
    return;
  const auto errors = std::ranges::stable_partition(
      findings, [](const Finding& it) { return it.severity != Severity::error; });
  checked.tolerated.assign(errors.begin(), errors.end());
  findings.erase(errors.begin(), errors.end());
}

}  // namespace

// A call that ended in the staff's code is their fault if it ends their own solution's call too.
void CaseGrader::throw_if_course_is_at_fault(const CallResult& call, const Inputs& inputs) const {
  const std::vector<Finding>& findings = call.record.findings;
  const auto fault = std::ranges::find(findings, Severity::error, &Finding::severity);
  if (call.returned || fault == findings.end() || !lies_in(call.staff_files, *fault) ||
      fault->kind == FindingKind::timeout || fault->kind == FindingKind::unsupported ||
      !std::filesystem::exists(task_.solution()))
    return;
  const toolchain::Build build = context_.build_trusted(task_);
  if (CpuChecker(context_, oracle_, build)
          .call_unchecked(inputs, limits_of_case(context_.assignment, task_, inputs.scalars, 0))
          .returned)
    return;
  throw GraderError(fmt::format(
      "{}:{}: the course's own code fails here, even with the reference solution: {}",
      std::filesystem::path(fault->where.file).filename().string(), fault->where.line, fault->message));
}

void CaseGrader::make_calls(const Case& graded, bool large, const Caller& caller, CaseResult& result) {
  for (int number = 0; number < graded.calls && !has_error(result.findings); ++number) {
    const std::uint64_t seed =
        derive_seed(graded.hidden ? context_.settings.secret_seed : context_.settings.seed,
                    fmt::format("{}/{}/{}", task_.name, graded.name, number));
    std::optional<Inputs> own;
    if (graded.shows_values && !(task_.has_numpy_oracle() && oracle_.prepares_inputs()) &&
        task_.is_complete(graded.scalars)) {
      own = random_inputs(task_, graded.scalars, readable_ranges(task_), seed, context_.threads());
      round_to_whole_numbers(task_, *own);
      oracle_.prepare(*own);
    } else if (given_ == nullptr) {
      own = large ? kept_inputs(context_, oracle_, graded, {graded.name, seed})
                  : oracle_.inputs_of(graded, seed, context_.threads());
    }
    auto [call, comparison, tolerated] = caller(own ? *own : *given_);
    if (has_kind(call.record.findings, FindingKind::timeout)) ++timeouts_;
    append(result.findings, call.record.findings);
    append(result.tolerated, tolerated);
    append(result.findings, comparison.findings,
           number == 0 ? "" : "called again with new values at the same addresses, ");
    result.mismatch = comparison.mismatch;
    result.printed = std::move(call.printed);
  }
}

CheckedCall CaseGrader::call_on_cpu(const Case& graded, std::size_t index, const Inputs& inputs,
                                    const CpuCall& setup) {
  CheckedCall checked = cpu_.check(inputs, setup);
  throw_if_course_is_at_fault(checked.call, inputs);
  tolerate_findings(task_, checked);
  const auto launches = checked.call.timed_launches();
  for (const auto& launch : checked.call.record.launches)
    most_shared_bytes_ = std::max(most_shared_bytes_, launch.shared_bytes);
  if (graded.judges_rules && checked.is_right()) {
    rules_.file(rules_.judge(inputs.scalars, launches), checked.call.record.findings, checked.tolerated);
  } else if (graded.judges_rules) {
    rules_.note_failed_designated_call(inputs.scalars);
  } else if (!graded.hidden && checked.is_right()) {
    rules_.note_right_call(index, inputs.scalars, launches);
  }
  return checked;
}

void CaseGrader::check_on_cpu(std::size_t index, CaseResult& result) {
  const Case& graded = task_.cases[index];
  const auto caller = [&](const Inputs& inputs) {
    CheckedCall checked = call_on_cpu(graded, index, inputs,
                                      limits_of_case(context_.assignment, task_, inputs.scalars, timeouts_));
    if (graded.shows_values)
      result.values = value_tables(oracle_, inputs, checked.call.returned ? checked.call.outputs : Outputs{});
    result.scalars = inputs.scalars;
    result.launch_requests = checked.call.record.launch_requests;
    Size& size = small_sizes_[index] = {inputs.scalars};
    for (const auto& launch : checked.call.record.launches) size.instructions += launch.all_blocks;
    return checked;
  };
  make_calls(graded, false, caller, result);
}

void CaseGrader::check_large_on_cpu(std::size_t index, const std::function<void(double)>& on_progress,
                                    CaseResult& result) {
  const Case large = large_form(task_.cases[index]);
  const Size& small = small_sizes_.at(index);
  const auto caller = [&](const Inputs& inputs) {
    CpuCall setup = limits_of_large_case(context_.assignment, task_, inputs.scalars, timeouts_, small.scalars,
                                         small.instructions);
    setup.on_progress = on_progress;
    return call_on_cpu(large, index, inputs, setup);
  };
  CaseResult seen;
  make_calls(large, true, caller, seen);
  merge_result(result, seen, "at " + task_.size_name(large.scalars) + ": ");
}

CaseResult CaseGrader::check_smaller_size(const Timed& timed) {
  Case smaller = timed.at.resized("timed/smaller" + timed.suffix(), *timed.smaller);
  smaller.judges_rules = smaller.hidden = true;
  const auto caller = [&](const Inputs& inputs) {
    return call_on_cpu(smaller, 0, inputs,
                       limits_of_case(context_.assignment, task_, inputs.scalars, timeouts_));
  };
  CaseResult seen;
  make_calls(smaller, true, caller, seen);
  CaseResult result;
  merge_result(result, seen, "at " + task_.size_name(smaller.scalars) + ": ");
  return result;
}

bool CaseGrader::run_on_gpu(std::size_t index, GpuRunner& gpu, bool with_large, CaseResult& result) {
  const Case& graded = task_.cases[index];
  const auto call_on_gpu = [&](const Inputs& inputs, double seconds) {
    CheckedCall checked{.call = gpu.call(inputs, seconds, Purpose::checking)};
    checked.comparison = assess(context_, oracle_, inputs, checked.call);
    return checked;
  };
  const auto caller = [&](const Inputs& inputs) {
    const double seconds = 2 * context_.assignment.host_seconds +
                           task_.declared_work.amount(inputs.scalars) / least_gpu_work_per_second;
    CheckedCall checked = call_on_gpu(inputs, seconds * host_share_after(timeouts_));
    if (given_ != nullptr && checked.call.returned) result.ms = checked.call.sample.call;
    return checked;
  };
  CaseResult seen;
  make_calls(graded, false, caller, seen);
  std::string preface = "on the GPU: ";

  bool finished = true;
  if (graded.large && with_large && !has_error(seen.findings)) {
    const int earlier_timeouts = timeouts_;
    CaseResult larger;
    make_calls(
        large_form(graded), true,
        [&](const Inputs& inputs) { return call_on_gpu(inputs, large_call_seconds); }, larger);
    finished = std::exchange(timeouts_, earlier_timeouts) == earlier_timeouts;
    if (finished && has_error(larger.findings)) {
      seen = std::move(larger);
      preface = "on the GPU, at " + task_.size_name(*graded.large) + ": ";
    }
  }
  // The CPU device's advice names lines, so the GPU's is of use only beside a failure.
  if (has_error(seen.findings)) merge_result(result, seen, preface);
  if (result.printed.empty()) result.printed = seen.printed;
  return finished;
}

}  // namespace warpgrade::judge
