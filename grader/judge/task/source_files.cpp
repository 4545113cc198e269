#include "judge/task/source_files.hpp"

#include "judge/task/mistake.hpp"
#include "toolchain/submission_files.hpp"

namespace warpgrade::judge {
namespace {

Paths files_read_for(const Task& task, const toolchain::Source& source) {
  const toolchain::SubmissionFiles files = toolchain::gather_files(source, toolchain::Comments::skipped);
  // The root may be a link, and a copy needs the names that the course has for its files.
  const std::filesystem::path real_root = std::filesystem::weakly_canonical(source.root);
  Paths paths;
  for (const std::filesystem::path& path : files.read_from)
    paths.insert((source.root / path.lexically_relative(real_root)).lexically_normal());
  if (!files.refusal) return paths;
  const std::filesystem::path file = source.root / source.file;
  throw BadInput(
      Mistake{.file = task.shown(file),
              .message = std::filesystem::exists(file) ? files.refusal->message : "this file is missing"});
}

}  // namespace

toolchain::Source files_to_build(const Task& task, const std::filesystem::path& root,
                                 const std::filesystem::path& file) {
  toolchain::Source source{.root = root, .file = file, .overlay = {task.provided, task.driver}};
  for (const std::string& other : task.sources)
    source.project.other_files.push_back(file.parent_path() / other);
  return source;
}

Paths files_of_stub(const Task& task) {
  return files_read_for(task, files_to_build(task, task.stub_folder(), task.file));
}

// `verify` and Gradescope's set-up grade all of reference/ as one submission.
Paths files_of_solution(const Task& task) {
  const std::filesystem::path root = task.folder.parent_path();
  return files_read_for(task, files_to_build(task, root, task.solution().lexically_relative(root)));
}

Paths files_of_vendor_versions(const Task& task) {
  Paths paths;
  for (const Timed& timed : task.timed) {
    if (!timed.vendor.empty())
      paths.merge(
          files_read_for(task, {.root = timed.vendor.parent_path(), .file = timed.vendor.filename()}));
  }
  return paths;
}

// An oracle is compiled where it lies, so it can include a file from anywhere, as a stand-alone program can.
Paths files_of_oracle(const Task& task) {
  if (task.oracle.empty() || task.has_numpy_oracle()) return {};
  const std::filesystem::path root = task.course_folder();
  return files_read_for(task,
                        {.root = root, .file = task.oracle.lexically_relative(root), .stand_alone = true});
}

}  // namespace warpgrade::judge
