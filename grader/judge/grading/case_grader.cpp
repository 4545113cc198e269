#include "judge/grading/case_grader.hpp"

#include <fmt/format.h>

#include "judge/execution/assessment.hpp"
#include "judge/execution/limits.hpp"
#include "judge/runtime/measurement.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {
namespace {

void append(std::vector<Finding>& all, const std::vector<Finding>& more, const std::string& preface = "") {
  for (const Finding& finding : more) all.emplace_back(finding).message.insert(0, preface);
}

// What another size or device showed. Its output and its map matter only beside a failure.
void take_in(CaseResult& result, const CaseResult& other, const std::string& preface) {
  append(result.findings, other.findings, preface);
  if (!has_error(other.findings)) return;
  result.mismatch = other.mismatch;
  result.printed = other.printed;
}

}  // namespace

Case CaseGrader::large_form(const Case& graded) const {
  return {.name = graded.name + "/large",
          .scalars = *graded.large,
          .values = graded.values,
          .judges_rules = graded.judges_rules,
          .hidden = graded.hidden};
}

void CaseGrader::make_calls(const Case& graded, bool large, const Caller& caller, CaseResult& result) {
  for (int number = 0; number < graded.calls && !has_error(result.findings); ++number) {
    const std::uint64_t seed =
        derive_seed(graded.hidden ? session_.settings.secret_seed : session_.settings.seed,
                    fmt::format("{}/{}/{}", task_.name, graded.name, number));
    std::optional<Inputs> own;
    if (graded.shows_values) {
      own = random_inputs(task_, graded.scalars, readable_ranges(task_), seed, session_.threads());
      round_to_whole_numbers(task_, *own);
      oracle_.prepare(*own);
    } else if (given_ == nullptr) {
      own = !graded.data.empty() ? read_data_file(task_, graded.data, session_.threads())
            : large ? kept_inputs(session_, oracle_, graded.scalars, graded.values, {graded.name, seed})
                    : prepared_inputs(session_, oracle_, graded.scalars, graded.values, seed);
    }
    auto [call, comparison] = caller(own ? *own : *given_);
    if (has_kind(call.record.findings, FindingKind::timeout)) ++timeouts_;
    append(result.findings, call.record.findings);
    append(result.findings, comparison.findings,
           number == 0 ? "" : "called again with new values at the same addresses, ");
    result.mismatch = comparison.mismatch;
    result.printed = std::move(call.printed);
  }
}

CheckedCall CaseGrader::call_on_cpu(const Case& graded, std::size_t index, const Inputs& inputs,
                                    const CpuCall& terms) {
  CheckedCall checked = cpu_.check(inputs, terms);
  const auto& launches = checked.call.record.launches;
  for (const auto& launch : launches) most_shared_bytes_ = std::max(most_shared_bytes_, launch.shared_bytes);
  if (graded.judges_rules && checked.is_right()) {
    append(checked.call.record.findings, rules_.judge(inputs.scalars, launches));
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
                                      limits_of_case(session_.assignment, task_, inputs.scalars, timeouts_));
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
  CpuCall terms = limits_of_large_case(session_.assignment, task_, large.scalars, timeouts_, small.scalars,
                                       small.instructions);
  terms.on_progress = on_progress;
  CaseResult seen;
  make_calls(
      large, true, [&](const Inputs& inputs) { return call_on_cpu(large, index, inputs, terms); }, seen);
  take_in(result, seen, "at " + task_.size_name(large.scalars) + ": ");
}

CaseResult CaseGrader::check_smaller_size() {
  const Case smaller{
      .name = "timed/smaller", .scalars = *task_.timed->smaller, .judges_rules = true, .hidden = true};
  const CpuCall terms = limits_of_case(session_.assignment, task_, smaller.scalars, timeouts_);
  CaseResult seen;
  make_calls(
      smaller, true, [&](const Inputs& inputs) { return call_on_cpu(smaller, 0, inputs, terms); }, seen);
  CaseResult result;
  take_in(result, seen, "at " + task_.size_name(smaller.scalars) + ": ");
  return result;
}

bool CaseGrader::run_on_gpu(std::size_t index, GpuRunner& gpu, bool with_large, CaseResult& result) {
  const Case& graded = task_.cases[index];
  const auto call_on_gpu = [&](const Inputs& inputs, double seconds) {
    CheckedCall checked{.call = gpu.call(inputs, seconds, Purpose::checking)};
    checked.comparison = assess(session_, oracle_, inputs, checked.call);
    return checked;
  };
  const auto caller = [&](const Inputs& inputs) {
    const double seconds = 2 * session_.assignment.host_seconds + task_.multiply_adds(inputs.scalars) / 1e10;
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
  if (has_error(seen.findings)) take_in(result, seen, preface);
  if (result.printed.empty()) result.printed = seen.printed;
  return finished;
}

}  // namespace warpgrade::judge
