#include "judge/task/task_key.hpp"

#include "common/files.hpp"
#include "common/sha256.hpp"
#include "toolchain/submission_files.hpp"

namespace warpgrade::judge {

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

}  // namespace warpgrade::judge
