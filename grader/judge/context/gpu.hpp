#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpgrade::judge {

struct InstalledGpu {
  std::string name;
  std::string uuid;  // As CUDA_VISIBLE_DEVICES takes it.
  int architecture = 0;
  std::uint64_t memory_bytes = 0;
  std::uint32_t shared_bytes_opt_in = 0;
  double multiprocessor_clocks_per_second = 0;  // Over all multiprocessors.
  double bytes_per_second = 0;
};

struct GpuSurvey {
  std::vector<InstalledGpu> gpus;
  std::string problem;  // Why there is none.
  int driver_cuda_major = 0;
};

// Asks the driver, if there is one, and creates no context.
GpuSurvey survey_gpus();

// Leaves out the GPUs if their driver is too old for an nvcc of that version, such as "13.0.88".
GpuSurvey usable_with_nvcc(GpuSurvey survey, const std::string& nvcc_version);

}  // namespace warpgrade::judge
