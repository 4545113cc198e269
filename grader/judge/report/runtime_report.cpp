#include "judge/report/runtime_report.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "judge/report/task_report.hpp"

namespace warpgrade::judge {
namespace {

nlohmann::json workload_report(const Task& task, const Timed& timed, const Runtime& runtime,
                               const Score& score) {
  const auto number_or_null = [](const std::optional<double>& value) {
    return value ? nlohmann::json(*value) : nlohmann::json();
  };
  nlohmann::json out;
  out["source"] = runtime.measured ? "measured" : "modelled";
  out["gpu"] = runtime.gpu;
  out["size"] = timed.at.name;
  out["ms"] = runtime.ms;
  out["reference_ms"] = runtime.reference_ms;
  out["ratio"] = runtime.ms / runtime.reference_ms;
  out["points"] = rounded_points(score.runtime_points[timed.number]);
  out["max_points"] = rounded_points(timed.points);
  out["share"] = rounded_points(score.share);
  out["reference_recorded"] = runtime.reference_recorded;
  out["whole_call_ms"] = number_or_null(runtime.whole_call_ms);
  out["vendor_share"] = number_or_null(runtime.vendor_share);
  out["work"] = runtime.work;
  out["work_unit"] = task.declared_work.unit;
  out["samples"] = runtime.samples;
  out["cut_short"] = runtime.cut_short;
  out["breakdown"] = runtime.breakdown;
  return out;
}

}  // namespace

nlohmann::json runtime_report(const TaskResult& result, const Score& score) {
  const Task& task = result.task;
  std::vector<nlohmann::json> workloads;
  std::vector<double> weights;
  for (const Timed& timed : task.timed) {
    if (const auto& runtime = result.runtimes[timed.number].runtime) {
      workloads.push_back(workload_report(task, timed, *runtime, score));
      weights.push_back(timed.points > 0 ? timed.points : 1);
    }
  }
  if (workloads.empty()) return {};
  if (task.timed.size() == 1) return workloads.front();

  nlohmann::json out = workloads[std::ranges::max_element(weights) - weights.begin()];
  for (const char* key : {"ms", "reference_ms", "ratio"}) {
    double logarithm = 0;
    double weight = 0;
    for (std::size_t index = 0; index < workloads.size(); weight += weights[index++])
      logarithm += weights[index] * std::log(workloads[index][key].get<double>());
    out[key] = std::exp(logarithm / weight);
  }
  std::string sizes;
  double points = 0;
  for (const nlohmann::json& workload : workloads) {
    sizes += (sizes.empty() ? "" : ", ") + workload["size"].get<std::string>();
    if (workload["cut_short"]) out["cut_short"] = true;
  }
  for (const double earned : score.runtime_points) points += earned;
  out.update({{"size", sizes},
              {"points", rounded_points(points)},
              {"max_points", rounded_points(task.runtime_points())},
              {"whole_call_ms", nullptr},
              {"vendor_share", nullptr},
              {"work", 0},
              {"workloads", workloads}});
  return out;
}

std::string runtime_note(const TaskResult& result) {
  const auto& runtimes = result.runtimes;
  if (runtimes.empty()) return "";
  if (std::ranges::count(runtimes, runtimes[0].note, &RuntimeOutcome::note) == std::ssize(runtimes))
    return runtimes[0].note;
  std::string all;
  for (const Timed& timed : result.task.timed)
    all += (all.empty() ? "" : " ") + timed.at.name + ": " + runtimes[timed.number].note;
  return all;
}

}  // namespace warpgrade::judge
