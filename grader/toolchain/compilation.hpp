#pragma once

#include "sandbox/process.hpp"
#include "toolchain/submission_files.hpp"

namespace warpgrade::toolchain {

// A line of the submission after preprocessing: no comments, no disabled code, macros expanded.
struct CodeLine {
  SourceLocation where;
  std::string text;
};

// One finished run of build.sh, and what it left.
class Compilation {
 public:
  Compilation(sandbox::Command command, const std::vector<std::filesystem::path>& libraries);

  const sandbox::Outcome& outcome() const { return outcome_; }
  std::string folder() const { return process_.scratch(); }
  // Empty if it is missing or too large: a few lines of macros can expand to more than our memory.
  std::string file(std::string_view name, std::uintmax_t most_bytes = 24 << 20) const;
  std::string log(std::string_view stage) const;
  bool passed(std::string_view stage) const { return status(stage) == 0; }
  // The first stage that ran and failed, in the order in which their messages are most useful.
  std::optional<std::string_view> failed_stage() const;
  std::vector<CodeLine> code() const;
  // Whether the file is one of the system's or the toolkit's.
  bool is_library(const std::filesystem::path& file) const;

  // Throws a GraderError if the machine killed a stage or ran out of room.
  void check_machine() const;

 private:
  std::optional<int> status(std::string_view stage) const;

  std::vector<std::filesystem::path> toolkit_folders_;
  sandbox::Process process_;
  sandbox::Outcome outcome_;
};

// The name in a compiler's message, relative to the submission's base; empty if it names another file.
std::string submission_name(std::string_view spelling);

}  // namespace warpgrade::toolchain
