#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "judge/task/assignment.hpp"

namespace warpgrade::judge {

// Something that the student sent, and that could not be unpacked.
struct UnpackFailure {
  std::string reason;
  std::string file;  // Empty if it may have held any file.
};

// Why the submission itself leaves a task open.
struct UngradedReason {
  std::string kind;  // "ambiguous" or "unreadable"; empty if the caller failed.
  std::string reason;
};

// All files of a submission. Reading C++ by its tokens is rough, so this chooses what to compile and
// questions a zero, but never takes a point. Safe to use from several threads.
class Upload {
 public:
  Upload(const Assignment& assignment, std::filesystem::path root, std::vector<std::string> files,
         std::vector<UnpackFailure> losses, bool staff);

  const std::filesystem::path& root() const { return root_; }

  // The one that the task's file must define.
  const std::string& function_of(const Task& task) const { return functions_.at(task.name); }

  // Then a file that defines it, such as main, may be meant for another task.
  bool has_common_function(const Task& task) const;

  // The task's file, or none, or rivals. `named` are those that go by its name, and come first.
  std::vector<std::string> choose(const Task& task, const std::vector<std::string>& named) const;

  // These take the texts that the compiler read, by name.
  using Texts = std::map<std::string, std::string>;
  // Files besides those that could be the work for a task.
  std::vector<std::string> other_candidates(const Task& task, const Texts& read) const;
  // What was lost that the task may need, if it is not started or does not compile.
  std::string losses_for(const Task& task, const Texts& read) const;

 private:
  struct File {
    std::string path;
    std::string name;                          // In lower case.
    std::set<std::string> defined, mentioned;  // Among the tasks' functions, and main.
    bool has_kernel = false;
    bool is_included = false;
  };

  const std::vector<File>& files() const;
  std::optional<File> survey(const std::string& path, std::set<std::string>& included) const;
  bool is_stub(const Task& task, const std::string& path) const;
  bool is_stray_stub(const Task& task, const std::string& path) const;
  bool belongs_to_another_task(const Task& task, const std::string& name) const;
  bool is_named_for_another(const Task& task, const std::string& name) const;
  bool defines(const Task& task, const File& file) const;
  bool may_be_work(const Task& task, const File& file) const;
  std::vector<std::string> distinct_work(const Task& task, const std::vector<std::string>& paths) const;

  const Assignment& assignment_;
  std::filesystem::path root_;
  std::vector<std::string> paths_;
  std::vector<UnpackFailure> losses_;
  bool staff_;
  std::map<std::string, std::string> functions_;  // By task.
  mutable std::once_flag surveyed_;
  mutable std::vector<File> files_;
};

}  // namespace warpgrade::judge
