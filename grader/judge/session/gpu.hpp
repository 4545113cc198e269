#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/file_descriptor.hpp"
#include "judge/session/deadline.hpp"

namespace warpgrade::judge {

struct Gpu {
  std::string name;
  std::string uuid;  // As CUDA_VISIBLE_DEVICES takes it.
  int architecture = 0;
  std::uint64_t memory_bytes = 0;
  std::uint32_t shared_bytes_opt_in = 0;
  double multiprocessor_clocks_per_second = 0;  // Over all multiprocessors.
  double bytes_per_second = 0;
};

struct GpuSurvey {
  std::vector<Gpu> gpus;
  std::string problem;  // Why there is none.
};

// Asks the driver, if there is one, and creates no context.
GpuSurvey survey_gpus();

// A chore creates or ends a context, or allocates. The driver runs work of its own on the GPU for these,
// which would interrupt a timed kernel, so chores go on beside each other but never beside a call.
enum class GpuUse { chore, call };

// Orders the use of a GPU by all judges on this machine, for as long as it lives.
class GpuLock {
 public:
  GpuLock(const Gpu& gpu, GpuUse use, const Deadline& deadline);

 private:
  FileDescriptor file_;
};

}  // namespace warpgrade::judge
