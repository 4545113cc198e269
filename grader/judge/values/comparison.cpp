#include "judge/values/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include "judge/values/text_comparison.hpp"

namespace warpgrade::judge {
namespace {

// Each costs a full row of the product, after every timed call.
constexpr long recomputed_rows = 4;

void add_findings(const Mismatch& mismatch, long checked, const ErrorBound& bound,
                  std::vector<Finding>& findings) {
  const auto how_many = [&](long count, const char* what) {
    if (mismatch.total == 1) return std::string();
    return fmt::format(" ({} {} of {} {}elements{})", count, what, checked,
                       checked == mismatch.total ? "" : "checked ",
                       count > bound.outliers ? bound.allowance() : "");
  };
  const bool only_unwritten = mismatch.unwritten == mismatch.wrong;
  if (mismatch.unwritten > 0) {
    findings.push_back(
        {.kind = FindingKind::unwritten_output,
         .message = (only_unwritten ? mismatch.element : "part of " + mismatch.argument) +
                    " was never written" + how_many(mismatch.unwritten, "unwritten"),
         .cure = "Check that the grid covers the whole output, and that all of the result is stored and "
                 "copied back. If you round the number of blocks up, guard the kernel too."});
  }
  if (only_unwritten) return;
  findings.push_back(
      {.kind = FindingKind::mismatch,
       .message = fmt::format("{} is {}, expected {}{}{}", mismatch.element, mismatch.got, mismatch.expected,
                              mismatch.bound.empty() ? "" : " within " + mismatch.bound,
                              how_many(mismatch.wrong, "wrong"))});
}

void add_complaint(const std::string& complaint, Comparison& result) {
  if (complaint.empty()) return;
  ++result.wrong;
  result.findings.push_back({.kind = FindingKind::mismatch, .message = complaint});
}

}  // namespace

Comparison compare_outputs(const Oracle& oracle, const Inputs& inputs, const Answers& answers,
                           const Outputs& outputs, unsigned threads,
                           std::optional<std::uint64_t> projection_seed) {
  const Task& task = oracle.task();

  Comparison result;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (!argument.is_compared()) continue;
    const ErrorBound bound(task.tolerance_of(argument), inputs.scalars);
    const Answer& answer = answers.by_argument[index];
    OutputComparer comparer(argument, inputs.scalars, bound, answer.ignored, outputs[index],
                            inputs.buffers[index].data());
    const auto check = [&](const AnswerRun& run) { comparer.check(run); };

    if (answer.product && projection_seed) {
      const auto rows =
          answer.product->most_doubtful_rows(comparer.actual(), recomputed_rows, *projection_seed, threads);
      visit_rows(*answer.product, rows, bound, threads, check);
    } else {
      visit_answer(answer, comparer.actual(), bound, threads, check);
    }
    const std::optional<Mismatch> mismatch = comparer.mismatch();
    if (!mismatch) continue;
    result.wrong += mismatch->wrong;
    add_findings(*mismatch, comparer.checked(), bound, result.findings);
    if (!result.mismatch && !projection_seed) result.mismatch = mismatch;
  }
  add_complaint(oracle.compare(inputs, outputs).value_or(""), result);
  return result;
}

Comparison compare_texts(const Oracle& oracle, const Inputs& inputs, const Answers& answers,
                         const Arrays& written) {
  Comparison result;
  for (const auto& [name, expected] : answers.texts) {
    const auto actual = written.find(name);
    if (actual != written.end()) {
      add_complaint(
          text_difference(oracle.task(), inputs.scalars, name, expected.bytes, actual->second.bytes), result);
      continue;
    }
    ++result.wrong;
    result.findings.push_back({.kind = FindingKind::unwritten_output,
                               .message = "the program wrote no file " + name,
                               .cure = "Write it in the working folder, under just that name."});
  }
  // The task's own comparison may count on the rest being there.
  if (result.wrong == 0) add_complaint(oracle.compare(inputs, {}, written).value_or(""), result);
  return result;
}

std::vector<Finding> changed_inputs(const Task& task, const Inputs& inputs, const Outputs& outputs) {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    const Memory& given = inputs.buffers[index];
    if (!argument.must_not_change() || given.size() == 0) continue;
    if (std::memcmp(given.data(), outputs[index], given.size()) == 0) continue;
    const long byte =
        std::mismatch(given.data(), given.data() + given.size(), outputs[index]).first - given.data();
    const long element = byte / static_cast<long>(facts(argument.type).bytes);
    findings.push_back(
        {.kind = FindingKind::input_modified,
         .message = fmt::format("the input {} was changed, first at {}", argument.name,
                                element_name(argument, inputs.scalars, element)),
         .cure = "Leave the inputs as they are. For a rearranged copy, allocate a buffer of your own."});
  }
  return findings;
}

}  // namespace warpgrade::judge
