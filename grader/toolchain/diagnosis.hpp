#pragma once

#include "toolchain/compilation.hpp"

namespace warpgrade::toolchain {

struct Diagnosis {
  std::vector<Finding> findings;  // They name files as `SubmissionFiles` does.
  std::string log;
  // Nothing ties the failure to the submission, so the toolchain must be shown to work before it counts.
  bool doubtful = false;
  std::optional<Note> staff_error;  // As in a Build.
};

Diagnosis diagnose(const Source& source, const SubmissionFiles& files, const Compilation& compilation);

}  // namespace warpgrade::toolchain
