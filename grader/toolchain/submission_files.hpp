#pragma once

#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// A copy of the task's file and of every file of the submission that it may include. The compiler sees
// this copy alone, so a digest of it covers all that the submission can put into the build.
struct SubmissionFiles {
  // By the names that the compiler uses. They are relative to `base`, the folder that no include may leave.
  std::map<std::string, std::string> texts;
  std::filesystem::path base;
  std::string main;
  std::string driver;
  // The first unit holds this file, then the driver. It is `main`, unless a staff file includes that.
  std::string first;
  std::vector<std::string> others;  // The files that have units of their own.
  std::set<std::string> staff;      // Those of the texts that come from the overlay.
  std::vector<std::string> include_folders;
  std::optional<Finding> refusal;
};

SubmissionFiles gather_files(const Source& source);

}  // namespace warpgrade::toolchain
