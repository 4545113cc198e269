#pragma once

#include "common/file_descriptor.hpp"
#include "judge/context/deadline.hpp"
#include "judge/context/gpu.hpp"

namespace warpgrade::judge {

// Set-up creates or ends a context, or allocates. The driver runs work of its own on the GPU for these, which
// would interrupt a timed kernel, so several may set up at once but never beside a call.
enum class GpuUse { setup, call };

// Orders the use of a GPU by all judges on this machine, for as long as it lives.
class GpuLock {
 public:
  GpuLock(const InstalledGpu& gpu, GpuUse use, const Deadline& deadline);

 private:
  FileDescriptor file_;
};

}  // namespace warpgrade::judge
