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
  // Describes where all arguments lie.
  static harness::StepRequest lay_out(const Task& task, const Scalars& scalars, bool timed);
  // Fresh pages are slow to come by, and the program would wait for them while it holds the GPU.
  void provide_pages(const harness::StepRequest& layout);
  // Copies the inputs, and poisons the rest of what the function finds in host memory.
  void load(const harness::StepRequest& layout, const Inputs& inputs, unsigned threads);
  Outputs outputs(const harness::StepRequest& layout) const;

 private:
  FileDescriptor file_;
  Memory memory_;
  std::size_t provided_bytes_ = 0;
};

}  // namespace warpgrade::judge
