#include "judge/execution/limits.hpp"

#include <algorithm>
#include <cmath>
#include "judge/task/counters.hpp"

namespace warpgrade::judge {
namespace {

// Moving this many elements about takes host code a small part of its usual limit.
constexpr double elements_that_double_host_time = 2e7;
// Many solutions check their result with a plain loop on the host, which misses the cache at every step.
constexpr double host_seconds_per_unit_of_work = 2e-8;

// The usual budget lets one thread do everything many times over, which at a large size would take minutes.
constexpr double share_of_usual_budget_when_large = 0.04;
// A solution that proved slow at the small size gets what that predicts, this many times.
constexpr double margin_on_prediction = 4;
constexpr double most_predicted_instructions = 2e10;  // Some minutes of the CPU device.

// Usual programs need a few thousandths of their limits, so these shares still leave them room. Host time
// keeps more, since it also depends on the machine.
constexpr double share_after_a_timeout = 0.25;
constexpr int many_timeouts = 3;
constexpr double share_after_many_timeouts = 0.03;
constexpr double least_host_share = 0.1;

double budget_share_after(int timeouts) {
  if (timeouts == 0) return 1;
  return timeouts < many_timeouts ? share_after_a_timeout : share_after_many_timeouts;
}

CpuCall limits_with(double budget, const Assignment& assignment, const Task& task, const Scalars& scalars,
                    int timeouts) {
  const double seconds = host_seconds_at(assignment, task, scalars) +
                         host_seconds_per_unit_of_work * task.declared_work.amount(scalars);
  return {
      .options = {.count_traffic = rules_need_traffic(task),
                  .instruction_budget = static_cast<std::uint64_t>(budget * budget_share_after(timeouts))},
      .host_seconds = seconds * host_share_after(timeouts)};
}

}  // namespace

double host_share_after(int timeouts) { return std::max(budget_share_after(timeouts), least_host_share); }

double host_seconds_at(const Assignment& assignment, const Task& task, const Scalars& scalars) {
  const auto elements = static_cast<double>(task.elements(&Argument::is_buffer, scalars));
  return assignment.host_seconds * (1 + elements / elements_that_double_host_time);
}

CpuCall limits_of_case(const Assignment& assignment, const Task& task, const Scalars& scalars,
                       int earlier_timeouts) {
  return limits_with(static_cast<double>(task.budget(scalars)), assignment, task, scalars, earlier_timeouts);
}

CpuCall limits_of_large_case(const Assignment& assignment, const Task& task, const Scalars& scalars,
                             int earlier_timeouts, const Scalars& small, std::uint64_t instructions) {
  const auto usual = static_cast<double>(task.usual_budget(scalars));
  // Where the task does not declare its work, that may grow with the square of the data.
  const double growth =
      std::pow(task.work(scalars) / task.work(small), task.declared_work.amount(scalars) > 0 ? 1 : 2);
  const double predicted = std::min(margin_on_prediction * growth * static_cast<double>(instructions),
                                    std::max(usual, most_predicted_instructions));
  const auto stated = static_cast<double>(task.budget(task.instruction_budget ? scalars : small));
  CpuCall limits = limits_with(std::max({share_of_usual_budget_when_large * usual, predicted, stated}),
                               assignment, task, scalars, earlier_timeouts);
  limits.options.stops_at_error = first_error_decides(task);
  return limits;
}

bool first_error_decides(const Task& task) {
  return task.provided.empty() && task.policy.share_with_finding == 0 &&
         std::ranges::all_of(task.policy.advice, [](FindingKind kind) {
           return kind == FindingKind::uninitialized_read || kind == FindingKind::host_compute ||
                  kind == FindingKind::missing_instruction || kind == FindingKind::performance;
         });
}

}  // namespace warpgrade::judge
