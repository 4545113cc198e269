#include "judge/task/assignment.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/grader_error.hpp"
#include "cpu_device/model/gpu.hpp"
#include "judge/task/task_key.hpp"
#include "judge/task/task_reader.hpp"

namespace warpgrade::judge {
namespace {

// The CPU device's own target supplies the defaults.
cpu_device::Target read_target(Table table) {
  cpu_device::Target target;
  const auto read = [&]<typename Field>(const char* key, double low, double high, Field& field, Field unit) {
    field = unit * static_cast<Field>(table.number_within(
                       key, low, high, static_cast<double>(field) / static_cast<double>(unit)));
  };
  read("architecture", 70, 200, target.architecture, 1);
  read("memory_mib", 16, 1 << 20, target.memory_bytes, std::uint64_t{1} << 20);
  read("multiprocessors", 1, 1024, target.multiprocessors, std::uint32_t{1});
  read("shared_kib", 48, 1024, target.shared_bytes_opt_in, std::uint32_t{1} << 10);
  return target;
}

void read_general_rules(Table table, Assignment& assignment) {
  assignment.forbidden_libraries = table.texts("forbidden_libraries");
  assignment.advice = read_advice(table);
}

// Of the key, or else of the nearest table around it.
long line_of(const nlohmann::json& files, const std::string& file, std::string key) {
  if (!files.contains("lines") || !files["lines"].contains(file)) return 0;
  const nlohmann::json& lines = files["lines"][file];
  while (!key.empty() && !lines.contains(key)) {
    const std::size_t last = key.find_last_of(".[");
    key.resize(last == std::string::npos ? 0 : last);
  }
  return lines.value(key, 0L);
}

// Tasks that share a file may share its solution too, in the folder of any of them.
void connect_tasks(std::vector<Task>& tasks) {
  for (Task& task : tasks) {
    for (const Task& other : tasks) {
      if (&other == &task || other.file != task.file) continue;
      task.shares_file = true;
      if (!std::filesystem::exists(task.solution()) && std::filesystem::exists(other.folder / other.file))
        task.solution_folder = other.folder;
    }
  }
}

void read_tasks(const nlohmann::json& files, Table& settings, const Curve& curve, Assignment& assignment,
                std::vector<Mistake>& mistakes) {
  const std::filesystem::path root = files.at("root").get<std::string>();
  for (const std::string& name : settings.texts("tasks")) {
    if (!files.at("tasks").contains(name) || std::ranges::count(assignment.tasks, name, &Task::name) > 0) {
      settings.complain("tasks", "\"" + name + "\" has no description, or is listed twice",
                        "List each folder of reference/ that holds a task.toml once.");
      continue;
    }
    const nlohmann::json& own = files.at("tasks").at(name);
    Table description(own.at("description"), "reference/" + name + "/task.toml", mistakes);
    std::optional<Table> hidden;
    if (own.contains("hidden") && !own.at("hidden").is_null()) {
      hidden.emplace(own.at("hidden"), "reference/" + name + "/hidden.toml", mistakes);
    }
    Task task = read_task(root, name, {curve, assignment.advice}, description, hidden ? &*hidden : nullptr);
    for (const char* key : {"prelude", "arguments"})
      task.lines[key] =
          static_cast<int>(std::max(1L, line_of(files, "reference/" + name + "/task.toml", key)));
    assignment.tasks.push_back(std::move(task));
  }
  connect_tasks(assignment.tasks);
  for (Task& task : assignment.tasks) {
    if (mistakes.empty())
      task.key = task_key(root, task, files.at("settings"), files.at("tasks").at(task.name));
  }
}

void read_settings(const nlohmann::json& files, Assignment& assignment, std::vector<Mistake>& mistakes) {
  Table settings(files.at("settings"), "assignment.toml", mistakes);
  settings.check_format();
  assignment.title = settings.text("title");
  assignment.target = read_target(settings.table("target"));
  read_general_rules(settings.table("rules"), assignment);
  Table limits = settings.table("limits");
  assignment.host_seconds = limits.number_within("host_seconds", 0.1, 600, 5);
  assignment.host_memory_bytes =
      static_cast<std::uint64_t>(limits.number_within("memory_mib", 16, 1 << 20, 2048)) << 20;
  assignment.compile_seconds = static_cast<unsigned>(limits.number_within("compile_seconds", 1, 3600, 60));
  settings.raw("late");               // Lateness is applied to the finished report.
  settings.raw("by_hand");            // So are the tasks that staff score.
  settings.texts("python_packages");  // Set-up installs them.
  Table container = settings.table("gradescope");
  assignment.container_mib = container.number_within("memory_mib", 64, 1 << 20, 768);
  assignment.container_seconds = container.number_within("seconds", 1, 1e6, 600);

  Table runtime = settings.table("runtime");
  assignment.runtime_source =
      static_cast<RuntimeSource>(runtime.choice("source", {"auto", "model", "gpu"}, 0));
  assignment.modelled_gpu = runtime.text("modelled_gpu", "h100");
  try {
    model::gpu_named(assignment.modelled_gpu);
  } catch (const GraderError& error) {
    runtime.complain("modelled_gpu", error.what());
  }
  read_tasks(files, settings, read_curve(runtime, {}), assignment, mistakes);
}

}  // namespace

const Task& Assignment::task(const std::string& name) const {
  std::vector<std::string> names;
  for (const Task& each : tasks) {
    if (each.name == name) return each;
    names.push_back(each.name);
  }
  throw BadInput(Mistake{.message = "there is no task \"" + name + "\"", .cure = suggestion(name, names)});
}

Assignment read_assignment(const nlohmann::json& files) {
  Assignment assignment;
  std::vector<Mistake> mistakes;
  read_settings(files, assignment, mistakes);
  for (Mistake& mistake : mistakes) mistake.line = line_of(files, mistake.file, mistake.key);
  if (!mistakes.empty()) throw BadInput(mistakes);
  return assignment;
}

Assignment read_target_and_rules(const nlohmann::json& settings) {
  const nlohmann::json none = nlohmann::json::object();
  const nlohmann::json target = settings.value("target", none);
  const nlohmann::json rules = settings.value("rules", none);
  std::vector<Mistake> mistakes;
  Assignment assignment;
  assignment.target = read_target(Table(target, "assignment.toml", mistakes, "target"));
  read_general_rules(Table(rules, "assignment.toml", mistakes, "rules"), assignment);
  if (!mistakes.empty()) throw BadInput(mistakes);
  return assignment;
}

}  // namespace warpgrade::judge
