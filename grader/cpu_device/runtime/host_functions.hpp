#pragma once

#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {

cudaError_t queue_host_function(const char* function, cudaStream_t stream, cudaHostFn_t callback, void* data);

}  // namespace warpgrade::cpu_device::runtime
