#pragma once

#include "common/file_descriptor.hpp"
#include "judge/values/inputs.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::judge {

// What one run of a whole program starts with, and what it leaves.
class Invocation {
 public:
  // Adds the command line, the standard streams and the files to `command`.
  Invocation(const Inputs& inputs, sandbox::Command& command);

  std::string standard_output(std::size_t most_bytes = SIZE_MAX) const;
  // "stdout", and the files in the working folder. The program must have ended.
  Arrays written(const std::filesystem::path& folder) const;

 private:
  FileDescriptor command_line_;
  FileDescriptor input_;
  FileDescriptor output_;
};

}  // namespace warpgrade::judge
