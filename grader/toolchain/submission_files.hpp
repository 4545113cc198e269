#pragma once

#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// A copy of the task's file and of every file of the submission that it may include. The compiler sees
// this copy alone, so a digest of it covers all that the submission can put into the build.
struct SubmissionFiles {
  // By the names that the compiler uses. They are relative to `base`, the folder that no include may leave.
  std::map<std::string, std::string> texts;
  std::filesystem::path base;
  std::set<std::filesystem::path> read_from;  // As they are spelt on disk. The overlay's files are left out.
  std::string main;
  std::string driver;
  // The first unit holds this file, then the driver. It is `main`, unless a staff file includes that.
  std::string first;
  std::vector<std::string> others;         // The files that have units of their own.
  std::set<std::string> included_sources;  // Those that have none, because a file includes them.
  std::set<std::string> staff;             // Those of the texts that come from the overlay.
  std::vector<std::string> include_folders;
  std::optional<Finding> refusal;
};

// A build searches comments too, so that no odd spelling can hide a header from it. What is copied for others
// must not take in a private file just because a comment names it.
enum class Comments { searched, skipped };

// The one place that decides which files a source includes: for builds, handouts and autograders alike.
SubmissionFiles gather_files(const Source& source, Comments comments = Comments::searched);

struct IncludeDirective {
  std::string file_name;  // In lower case, and without its folders.
  bool is_quoted = false;
};

// Those that spell out their file, and stand outside comments.
std::vector<IncludeDirective> include_directives(std::string_view text);

}  // namespace warpgrade::toolchain
