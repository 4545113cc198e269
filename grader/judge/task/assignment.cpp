#include "judge/task/assignment.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "common/sha256.hpp"
#include "cpu_device/model/gpu.hpp"
#include "judge/task/task_reader.hpp"
#include "toolchain/submission_files.hpp"

namespace warpgrade::judge {
namespace {

cpu_device::Target read_target(Table table) {
  cpu_device::Target target;
  target.architecture = static_cast<int>(table.number_within("architecture", 70, 200, 80));
  target.memory_bytes = static_cast<std::uint64_t>(table.number_within("memory_mib", 16, 1 << 20, 4096))
                        << 20;
  target.multiprocessors = static_cast<std::uint32_t>(table.number_within("multiprocessors", 1, 1024, 108));
  target.shared_bytes_opt_in = static_cast<std::uint32_t>(table.number_within("shared_kib", 48, 1024, 163))
                               << 10;
  return target;
}

void read_general_rules(Table table, Assignment& assignment) {
  assignment.forbidden_libraries = table.texts("forbidden_libraries");
  assignment.advice = read_advice(table);
}

// Descriptions count by their meaning, so that a changed comment in one regrades nobody.
std::string task_key(const std::filesystem::path& root, const Task& task, nlohmann::json settings,
                     const nlohmann::json& files) {
  for (const char* irrelevant : {"title", "tasks", "late", "by_hand", "gradescope"})
    settings.erase(irrelevant);
  std::set<std::filesystem::path> paths{task.oracle};
  const auto add_files_of = [&](const Case& each) {
    paths.insert(each.data);
    for (const Contents* contents : {&each.given, &each.expected}) {
      for (const auto& [name, file] : contents->files) paths.insert(file);
    }
  };
  std::ranges::for_each(task.cases, add_files_of);
  for (const Timed& timed : task.timed) add_files_of(timed.at);
  for (const auto& [name, file] : task.provided) paths.insert(file);
  for (const std::filesystem::path& folder : {task.folder, task.solution_folder}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const std::filesystem::path ending = entry.path().extension();
      if (entry.is_regular_file() && ending != ".toml" && ending != ".pyc") paths.insert(entry.path());
    }
  }
  if (task.has_numpy_oracle()) {
    // It may import any of its neighbours.
    for (const auto& entry : std::filesystem::recursive_directory_iterator(task.oracle.parent_path())) {
      if (entry.path().extension() == ".py") paths.insert(entry.path());
    }
  }
  std::string all = task.name + settings.dump() + files.dump();
  for (const auto& path : paths) all += sha256(read_file(path).value_or(""));
  if (task.oracle.empty()) return sha256(all);
  // Oracles may share headers that lie outside their tasks' folders.
  const auto shared = toolchain::gather_files({.root = root, .file = task.oracle.lexically_relative(root)});
  for (const auto& [name, text] : shared.texts) all += sha256(text);
  return sha256(all);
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
