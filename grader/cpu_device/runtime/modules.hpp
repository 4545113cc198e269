#pragma once

#include <vector>

#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {

struct KernelOnDevice {
  cudaError_t error = cudaSuccess;
  std::uint64_t id = 0;
  std::size_t parameter_bytes = 0;
  std::vector<protocol::Parameter> parameters;
};

// These take the address that host code knows the thing by, and load its module at the first use.
KernelOnDevice find_kernel(const char* function, const void* host_function,
                           const protocol::Stack* stack = nullptr);
bool is_variable(const void* symbol);
// The values are the variable's address and size.
Result find_variable(const char* function, const void* symbol);

}  // namespace warpgrade::cpu_device::runtime
