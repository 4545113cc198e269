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
  std::vector<std::string> known;
  for (int kind = 0; kind < static_cast<int>(FindingKind::unsupported); ++kind) {
    known.emplace_back(name(static_cast<FindingKind>(kind)));
  }
  for (const std::string& word : table.texts("advice")) {
    const auto kind = finding_kind_named(word);
    if (!kind) {
      table.complain("advice", "\"" + word + "\" is no kind of finding", suggestion(word, known));
    } else if (kind == FindingKind::compile || kind == FindingKind::forbidden_library ||
               kind == FindingKind::unsupported) {
      table.complain("advice", "\"" + word + "\" leaves no program to run", "Remove it from the list.");
    } else {
      assignment.advice.insert(*kind);
    }
  }
}

// Descriptions count by their meaning, so that a changed comment in one regrades nobody.
std::string task_key(const std::filesystem::path& root, const Task& task, nlohmann::json settings,
                     const nlohmann::json& files) {
  for (const char* irrelevant : {"title", "tasks", "late"}) settings.erase(irrelevant);
  std::set<std::filesystem::path> paths{task.oracle};
  for (const Case& each : task.cases) paths.insert(each.data);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(task.folder)) {
    if (entry.is_regular_file() && entry.path().extension() != ".toml") paths.insert(entry.path());
  }
  std::string all = task.name + settings.dump() + files.dump();
  for (const auto& path : paths) all += sha256(read_file(path).value_or(""));
  // Oracles may share headers that lie outside their tasks' folders.
  const auto shared = toolchain::gather_files({.root = root, .file = task.oracle.lexically_relative(root)});
  for (const auto& [name, text] : shared.texts) all += sha256(text);
  return sha256(all);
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
    Task task = read_task(root, name, curve, description, hidden ? &*hidden : nullptr);
    if (std::ranges::count(assignment.tasks, task.file, &Task::file) > 0) {
      description.complain("file", "another task has this file", "Give each task a file of its own.");
    }
    if (mistakes.empty()) task.key = task_key(root, task, files.at("settings"), own);
    assignment.tasks.push_back(std::move(task));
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
  settings.raw("late");  // Lateness is applied to the finished report.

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
