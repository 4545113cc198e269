#include "judge/grading/tensor_rounding.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "judge/execution/assessment.hpp"
#include "judge/execution/cpu_checker.hpp"
#include "judge/execution/limits.hpp"
#include "judge/task/counters.hpp"
#include "judge/values/answer_runs.hpp"

namespace warpgrade::judge {
namespace {

// In units of a float's rounding, about twice what an H100 shows; docs/performance.md has the measurement.
// Each step of a sum loses a little of what has been summed, and the terms lose a little in being aligned.
constexpr double float_unit = 0x1p-24;
constexpr double loss_per_term = 0.25;
constexpr double loss_of_scale = 10;
// A sum of mixed signs may have been this many times its usual size on the way.
constexpr double partial_sum_growth = 3;

// The `relative` that covers the drift in every element, if the task's tolerance does not.
std::optional<double> needed_tolerance(const GradingContext& context, const Oracle& oracle,
                                       const Inputs& inputs, double terms) {
  const Task& task = oracle.task();
  const ErrorBound scale_itself({.relative = {"1"}}, {});
  const Answers answers = oracle.answer(inputs);
  std::mutex mutex;
  std::optional<double> needed;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (!argument.is_compared() || facts(argument.type).integer || argument.type == ElementType::float64)
      continue;
    const ErrorBound allowed(task.tolerance_of(argument), inputs.scalars);
    const Matrix output = matrix_of(argument, inputs.scalars, nullptr);
    const auto visit = [&](const AnswerRun& run) {
      for (long at = 0; at < run.count; ++at) {
        const double scale = run.bounds[at];
        const double summed = std::min(
            scale, std::max(std::fabs(run.values[at]), partial_sum_growth * scale / std::sqrt(terms)));
        const double drift = float_unit * (loss_per_term * terms * summed + loss_of_scale * scale);
        if (!(drift > allowed.at(scale))) continue;
        const std::scoped_lock lock(mutex);
        needed = std::max(needed.value_or(0), drift / scale);
      }
    };
    // A large product's rows are alike, so some of them will do.
    constexpr long most_rows = 256;
    const Answer& answer = answers.by_argument[index];
    if (answer.product) {
      visit_rows(*answer.product, consecutive(0, std::min(output.rows, most_rows)), scale_itself,
                 context.threads(), visit);
    } else {
      visit_answer(answer, output, scale_itself, context.threads(), visit);
    }
  }
  return needed;
}

}  // namespace

std::map<std::string, double> sizes_too_tight_for_tensor_cores(const GradingContext& context,
                                                               const Oracle& oracle) {
  const Task& task = oracle.task();
  if (task.is_program) return {};
  const toolchain::Build build = context.build_trusted(task);
  CpuChecker cpu(context, oracle, build);
  std::map<std::string, double> found;
  const auto outputs = [&](const Scalars& scalars) {
    return std::max(1.0, static_cast<double>(task.elements(&Argument::is_compared, scalars)));
  };
  const auto test = [&](const Inputs& inputs, double multiply_adds) {
    const auto needed =
        needed_tolerance(context, oracle, inputs, std::max(1.0, multiply_adds / outputs(inputs.scalars)));
    if (needed) found[task.size_name(inputs.scalars)] = *needed;
  };
  const auto inputs_of = [&](const Case& each) {
    return oracle.inputs_of(each, context.settings.seed, context.threads());
  };

  // Where the task declares no multiply-adds, those at larger sizes are taken to grow like its data.
  double tensor_share_of_work = 0;
  const auto products_at = [&](const Scalars& scalars) {
    return task.multiply_adds(scalars) > 0 ? task.multiply_adds(scalars)
                                           : tensor_share_of_work * task.work(scalars);
  };
  for (const Case& each : task.cases) {
    const Inputs inputs = inputs_of(each);
    const CallResult call =
        cpu.call_unchecked(inputs, limits_of_case(context.assignment, task, inputs.scalars, 0));
    const double executed = counters_of(call.record.launches).at("tensor_multiply_adds");
    if (executed == 0) continue;
    tensor_share_of_work = std::max(tensor_share_of_work, executed / task.work(inputs.scalars));
    test(inputs, task.multiply_adds(inputs.scalars) > 0 ? task.multiply_adds(inputs.scalars) : executed);
  }
  if (tensor_share_of_work == 0) return found;
  const auto test_size = [&](const Inputs& inputs) { test(inputs, products_at(inputs.scalars)); };
  for (const Case& each : task.cases) {
    if (each.large) test_size(inputs_of(each.resized(each.name, *each.large)));
  }
  for (const Timed& timed : task.timed) test_size(inputs_of(timed.at));
  return found;
}

}  // namespace warpgrade::judge
