#pragma once

#include "common/file_descriptor.hpp"
#include "harness/protocol.hpp"
#include "judge/values/oracle.hpp"

namespace warpgrade::judge {

// The memory that the judge shares with one program. Its size is sealed, so the program can change the bytes
// but cannot make our reading of them fault.
class Arena {
 public:
  explicit Arena(std::size_t least_bytes);

  static std::size_t bytes_for(const Task& task, const Scalars& scalars);

  int descriptor() const { return file_.get(); }
  std::size_t size() const { return memory_.size(); }
  // Copies the inputs in, and describes where all arguments lie.
  harness::Request load(const Task& task, const Inputs& inputs, bool timed, unsigned threads);
  Outputs outputs(const harness::Request& layout) const;

 private:
  FileDescriptor file_;
  Memory memory_;
};

}  // namespace warpgrade::judge
