#include "judge/task/code_reader.hpp"

#include <algorithm>

#include "common/files.hpp"
#include "common/tokens.hpp"
#include "judge/task/argument_reader.hpp"

#include "judge/task/submitted_file.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// They end up in shell commands, and none may reach a file or change what the checks see.
bool is_safe_flag(std::string_view flag) {
  const auto is_plain = [](char letter) {
    return is_in_name(letter) || toolchain::contains("=.+-", {&letter, 1});
  };
  if (flag.starts_with("-D") || flag.starts_with("-U"))
    return flag.size() > 2 && is_in_name(flag[2]) && std::ranges::all_of(flag, is_plain);
  if (!flag.starts_with('-')) return false;
  flag.remove_prefix(flag.starts_with("--") ? 2 : 1);
  for (const char* known : {"use_fast_math", "expt-relaxed-constexpr", "extended-lambda",
                            "expt-extended-lambda", "std=c++11", "std=c++14", "std=c++17", "std=c++20"}) {
    if (flag == known) return true;
  }
  for (const std::string known : {"fmad=", "ftz=", "prec-div=", "prec-sqrt="}) {
    if (flag == known + "true" || flag == known + "false") return true;
  }
  return false;
}

std::vector<std::string> read_flags(Table& description) {
  std::string line = " ";
  for (const std::string& flag : description.texts("flags")) line += flag + " ";
  // The spellings of Makefiles.
  for (const auto& [from, to] : {std::pair{" -D ", " -D"},
                                 {" -U ", " -U"},
                                 {"-std ", "-std="},
                                 {" -Xcompiler -fopenmp ", " -fopenmp "},
                                 {" -Xcompiler=-fopenmp ", " -fopenmp "},
                                 {" -lgomp ", " -fopenmp "}})
    line = toolchain::replaced(line, from, to);
  std::vector<std::string> flags;
  for (const std::string_view word : toolchain::split(line, ' ')) {
    const std::string flag(word == "-fopenmp" ? "-Xcompiler=-fopenmp" : word);
    if (word.empty() || std::ranges::count(flags, flag) > 0) continue;
    flags.push_back(flag);
    if (word == "-fopenmp" || is_safe_flag(word)) continue;
    description.complain("flags", flag + " is not among the options that a task may set",
                         "Use -D, -U, -std, --use_fast_math, --fmad, --ftz, --prec-div, --prec-sqrt, "
                         "--expt-relaxed-constexpr, --extended-lambda or -fopenmp. The grader chooses the "
                         "optimisation, the architecture and the libraries.");
  }
  return flags;
}

// Returns the name under which it lies beside the student's file.
std::string provide(Table& description, const std::string& key, const std::string& path, Task& task) {
  const std::filesystem::path file = (task.folder / path).lexically_normal();
  std::string name = std::filesystem::path(path).lexically_normal();
  while (name.starts_with("../")) name.erase(0, 3);
  if (!std::filesystem::is_regular_file(file) || !is_plain_name(name)) {
    description.complain(key, path + " is missing", "Give its path from the task's folder.");
  } else if (name == task.file || std::ranges::count(task.sources, name) > 0) {
    description.complain(key, name + " is a file that the student writes",
                         "Give the staff's file another name.");
  } else if (task.provided.try_emplace(name, file).first->second != file) {
    description.complain(key, "two files would both be copied to " + name, "Rename one of them.");
  }
  return name;
}

void look_for_timed_part(Table& description, Task& task) {
  std::set<std::string> marks;
  for (const auto& [name, file] : task.provided) {
    const std::string text = read_file(file).value_or("");
    if (!toolchain::contains(text, "warpgrade_st")) continue;
    for (const Token& token : tokens_of(text)) {
      if (token.text == "warpgrade_start_timing" || token.text == "warpgrade_stop_timing")
        marks.emplace(token.text);
    }
  }
  task.has_timed_part = !marks.empty();
  if (marks.size() != 1) return;
  description.complain(task.driver.empty() ? "provided" : "driver",
                       "the timed part lacks its start or its stop",
                       "Call both warpgrade_start_timing() and warpgrade_stop_timing().");
}

}  // namespace

void read_code(Table& description, Task& task) {
  task.file = description.text("file");
  if (task.file.find('/') != std::string::npos) {
    description.complain("file", "this is a path", "Give the file's name alone.");
  }
  task.sources = description.texts("sources");
  std::erase(task.sources, task.file);
  for (const std::string& source : task.sources) {
    if (!is_plain_name(source))
      description.complain("sources", source + " lies outside the submission",
                           "Name it from the folder of " + task.file + ".");
  }
  if (!task.is_program) task.function = read_identifier(description, "function");
  task.stated_signature = description.text("signature", "");
  task.prelude = description.text("prelude", "");
  task.stub_fingerprint = description.text("stub_fingerprint", "");
  task.flags = read_flags(description);
  for (const std::string& path : description.texts("provided")) provide(description, "provided", path, task);
  if (description.has("driver"))
    task.driver = provide(description, "driver", description.text("driver"), task);
  look_for_timed_part(description, task);
}

}  // namespace warpgrade::judge
