#pragma once

#include <sys/types.h>

#include <vector>

#include "sandbox/warden/file_access.hpp"

namespace warpgrade::sandbox {

struct GpuAccess {
  FileAccess files;
  std::vector<gid_t> groups;  // Such as `video`, where only that group may open the devices.
};

// What NVIDIA's driver needs in the calling process.
GpuAccess gpu_access();
// Lets the driver create its device files, which it does on first use and cannot do once confined.
void prepare_gpu_devices();

}  // namespace warpgrade::sandbox
