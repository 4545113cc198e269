#pragma once

#include <sys/types.h>

#include <filesystem>
#include <vector>

namespace warpgrade::sandbox {

struct GpuAccess {
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  std::vector<gid_t> groups;  // Such as `video`, where only that group may open the devices.
};

// What NVIDIA's driver needs in the calling process.
GpuAccess gpu_access();
// Lets the driver create its device files, which it does on first use and cannot do once confined.
void prepare_gpu_devices();

}  // namespace warpgrade::sandbox
