// The commands that serve an assignment's author.
#include <nlohmann/json.hpp>

#include <algorithm>
#include "common/cores.hpp"
#include "common/sha256.hpp"
#include "judge/commands/commands.hpp"
#include "judge/commands/request.hpp"
#include "judge/grading/budget_room.hpp"
#include "judge/grading/soundness.hpp"
#include "judge/grading/tensor_rounding.hpp"
#include "judge/report/task_report.hpp"
#include "judge/runtime/figures.hpp"
#include "judge/runtime/measurement.hpp"
#include "judge/runtime/modelling.hpp"
#include "judge/task/case_reader.hpp"
#include "judge/task/fingerprint.hpp"
#include "judge/task/idle_keys.hpp"
#include "judge/task/source_files.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {

using nlohmann::json;

namespace {

// Of the calls on the CPU device whose sizes the description gives.
std::uint64_t largest_buffers(const Assignment& assignment, const Task& task) {
  std::uint64_t most = 0;
  const auto note = [&](const Scalars& scalars) {
    if (task.is_complete(scalars)) most = std::max(most, task.bytes(&Argument::is_buffer, scalars));
  };
  for (const Case& each : task.cases) {
    note(each.scalars);
    if (each.large) note(*each.large);
  }
  for (const Timed& timed : task.timed) {
    if (!assignment.leaves_to_gpu(task, timed)) note(timed.at.scalars);
  }
  return most;
}

Figures figures_of(const GradingContext& context, const Oracle& oracle, const Timed& timed) {
  const std::string& gpu = context.assignment.modelled_gpu;
  Figures figures = read_figures(oracle.task(), timed);
  figures.modelled.clear();
  figures.modelled_host.clear();
  if (!context.assignment.leaves_to_gpu(oracle.task(), timed)) {
    const ModelledTime time = modelled_reference(context, oracle, timed, [](const char*, double, double) {});
    figures.modelled[gpu] = time.device_ms;
    if (time.host_ms > 0) figures.modelled_host[gpu] = time.host_ms;
  }
  if (context.settings.gpu)
    figures.measured[context.settings.gpu->name] = measure_trusted_ms(context, oracle, timed, false);
  return figures;
}

}  // namespace

json commands::validate(const json& request) {
  const Assignment assignment = read_assignment(request.at("assignment"));
  chosen_tasks(request, assignment);  // Refuses an unknown name.
  json answer;
  answer["tasks"] = json::array();
  std::string keys;
  double max_score = 0;
  for (const Task& task : assignment.tasks) {
    json& entry = answer["tasks"].emplace_back();
    entry["name"] = task.name;
    entry["title"] = task.title;
    entry["file"] = task.file;
    entry["signature"] = task.signature();
    entry["max_score"] = rounded_points(task.max_score());
    entry["hidden_points"] = task.hidden_points;
    entry["sources"] = task.sources;
    entry["timed"] = !task.timed.empty();
    entry["timed_on_gpu_alone"] =
        std::ranges::any_of(task.timed, [&](const Timed& it) { return assignment.leaves_to_gpu(task, it); });
    entry["buffer_bytes"] = largest_buffers(assignment, task);
    entry["reads_data"] = task.data.has_value();
    entry["rejects"] = json::array();
    for (const Precision& precision : task.tolerance.rejects) entry["rejects"].push_back(precision.name);
    entry["idle_keys"] = idle_keys(task);
    entry["key"] = task.key;
    keys += task.key;
    max_score += task.max_score();
  }
  answer["title"] = assignment.title;
  answer["architecture"] = assignment.target.architecture;
  answer["max_score"] = rounded_points(max_score);
  answer["key"] = sha256(keys);
  answer["container_mib"] = assignment.container_mib;
  answer["container_seconds"] = assignment.container_seconds;
  answer["runtime_source"] = runtime_source_names.at(static_cast<std::size_t>(assignment.runtime_source));
  return answer;
}

json commands::data(const json& request) {
  const Assignment assignment = read_assignment(request.at("assignment"));
  const Task& task = assignment.task(request.at("task"));
  if (!task.data) throw BadInput(Mistake{.message = task.name + " reads no data files"});
  std::vector<Mistake> mistakes;
  Table table(request.at("scalars"), "", mistakes);
  const Scalars scalars = read_scalars(table, task);
  if (!mistakes.empty()) throw BadInput(Mistake{.message = mistakes[0].message});
  std::map<std::string, ValueRange> ranges;
  for (const Argument& argument : task.arguments)
    ranges[argument.name] = task.data->values.value_or(argument.values);
  const std::uint64_t seed = derive_seed(request.value("seed", std::uint64_t{1}), task.size_name(scalars));
  const Inputs inputs = random_inputs(task, scalars, ranges, seed, usable_cores());
  json answer;
  answer["file"] = request.at("out");
  answer["bytes"] = write_data_file(task, inputs, request.at("out").get<std::string>(), usable_cores());
  return answer;
}

json commands::record(const json& request) {
  const auto context = open_context(request);
  json answer;
  answer["figures"] = json::object();
  for (const Task* task : chosen_tasks(request, context->assignment)) {
    if (task->timed.empty()) continue;
    const Oracle oracle = context->load_oracle(*task);
    std::vector<Figures> figures;
    for (const Timed& timed : task->timed) figures.push_back(figures_of(*context, oracle, timed));
    answer["figures"][task->name] = figures_json(figures);
  }
  return answer;
}

json commands::fingerprints(const json& request) {
  json answer;
  answer["fingerprints"] = json::array();
  const Assignment assignment =
      request.contains("task") ? read_assignment(request.at("assignment")) : Assignment{};
  const Task task = request.contains("task") ? assignment.task(request.at("task")) : Task{};
  for (const json& name : request.at("files")) {
    const std::filesystem::path file = std::filesystem::weakly_canonical(name.get<std::string>());
    if (!read_file(file)) throw BadInput(Mistake{.file = file, .message = "the file cannot be read"});
    answer["fingerprints"].push_back(
        stub_fingerprint(task, assignment.tasks, file.parent_path(), file.filename()));
  }
  return answer;
}

json commands::sources(const json& request) {
  const Assignment assignment = read_assignment(request.at("assignment"));
  json answer{{"stubs", json::array()},
              {"oracles", json::array()},
              {"solutions", json::array()},
              {"vendors", json::array()}};
  const auto add = [&](const char* key, const Paths& paths) {
    for (const std::filesystem::path& path : paths) answer[key].push_back(path.string());
  };
  for (const Task& task : assignment.tasks) {
    add("stubs", files_of_stub(task));
    add("oracles", files_of_oracle(task));
    if (!request.value("private", false)) continue;
    add("solutions", files_of_solution(task));
    add("vendors", files_of_vendor_versions(task));
  }
  return answer;
}

json commands::tolerance(const json& request) {
  const auto context = open_context(request);
  json answer;
  answer["tasks"] = json::array();
  for (const Task* task : chosen_tasks(request, context->assignment)) {
    json& entry = answer["tasks"].emplace_back();
    entry["name"] = task->name;
    const Oracle oracle = context->load_oracle(*task);
    entry["accepted_in"] = accepted_wrong_answers(*context, oracle);
    entry["accepted"] = json::array();
    for (const auto& accepted : entry["accepted_in"].items()) entry["accepted"].push_back(accepted.key());
    entry["short_of_budget_at"] = sizes_short_of_budget(*context, oracle);
    entry["too_tight_at"] = sizes_too_tight_for_tensor_cores(*context, oracle);
  }
  return answer;
}

}  // namespace warpgrade::judge
