// Launches, and questions about kernels.
#include <cstring>
#include <string>

#include "cpu_device/runtime/host_memory.hpp"
#include "cpu_device/runtime/modules.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  bool cooperative = false;
  protocol::Stack
      stack{};  // At the <<<...>>>. From the launch itself, the kernel's own line would be innermost.
};

struct Configurations {
  // A launch's arguments may themselves launch kernels, though hardly to this depth.
  std::array<Configuration, 8> pushed;
  std::size_t depth = 0;
  protocol::Stack popped_stack{};
};
thread_local Configurations configurations;

cudaError_t launch_kernel(const void* host_function, void** arguments, const Configuration& shape) {
  constexpr const char* function = "the launch";
  const RuntimeWork work;
  protocol::Stack stack = std::exchange(configurations.popped_stack, {});
  if (stack[0] == 0) capture_stack(stack);
  const KernelOnDevice kernel = find_kernel(function, host_function, &stack);
  if (kernel.error != cudaSuccess) return kernel.error;
  std::string parameters(kernel.parameter_bytes, '\0');
  for (const auto& [offset, bytes] : kernel.parameters) std::memcpy(&parameters[offset], *arguments++, bytes);

  const cudaError_t error = launch_with_mirrors(function, parameters, shape.stream, [&] {
    return ask(function, Call::launch,
               {kernel.id, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y,
                shape.block.z, shape.shared_bytes, number(shape.stream), shape.cooperative},
               {.payload = parameters, .stack = &stack})
        .error;
  });
  // CUDA 13 no longer has an error of its own for a bad grid or block.
  if (CUDART_VERSION >= 13000 && error == cudaErrorInvalidConfiguration)
    return last_error() = cudaErrorInvalidValue;
  return error;
}

Result ask_about_kernel(const char* function, Call call, const void* host_function, std::int64_t first = 0,
                        std::uint64_t second = 0) {
  const KernelOnDevice kernel = find_kernel(function, host_function);
  if (kernel.error != cudaSuccess) return {kernel.error};
  return ask(function, call, {kernel.id, static_cast<std::uint64_t>(first), second});
}

}  // namespace

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  Configuration& pushed = configurations.pushed[configurations.depth++ % configurations.pushed.size()];
  pushed = {grid, block, shared_bytes, stream};
  capture_stack(pushed.stack);
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  if (configurations.depth == 0) {
    return refuse("the launch", cudaErrorMissingConfiguration,
                  "a kernel was called without <<<grid, block>>>");
  }
  const Configuration& popped = configurations.pushed[--configurations.depth % configurations.pushed.size()];
  *grid = popped.grid;
  *block = popped.block;
  *shared_bytes = popped.shared_bytes;
  *stream = popped.stream;
  configurations.popped_stack = popped.stack;
  return cudaSuccess;
}

// A kernel's handle is its host function.
cudaError_t __cudaGetKernel(const void** handle, const void* host_function) {
  return give(handle, __func__, host_function);
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, arguments, {grid, block, shared_bytes, stream});
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return launch_kernel(kernel, arguments, {grid, block, shared_bytes, stream});
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, arguments, {grid, block, shared_bytes, stream, true});
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  Configuration shape{config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream};
  for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == cudaLaunchAttributeCooperative) shape.cooperative = attribute.val.cooperative != 0;
  }
  return launch_kernel(kernel, arguments, shape);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  if (attributes == nullptr) return refuse_null(__func__);
  const Result result = ask_about_kernel(__func__, Call::describe_kernel, kernel);
  if (result.failed()) return result.error;
  *attributes = {};
  attributes->sharedSizeBytes = result.values[0];
  attributes->maxDynamicSharedSizeBytes = static_cast<int>(result.values[1]);
  attributes->localSizeBytes = result.values[2];
  attributes->numRegs = static_cast<int>(result.values[3]);
  attributes->maxThreadsPerBlock = static_cast<int>(result.values[4]);
  attributes->ptxVersion = static_cast<int>(ask(__func__, Call::describe_device, {}).values[0]);
  attributes->binaryVersion = attributes->ptxVersion;
  attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    return ask_about_kernel(__func__, Call::set_dynamic_shared, kernel, value).error;
  }
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout && (value < -1 || value > 100)) {
    return refuse(__func__, cudaErrorInvalidValue,
                  "the carveout must be a percentage from 0 to 100, or -1 for the default");
  }
  return find_kernel(__func__, kernel).error;
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache) {
  return find_kernel(__func__, kernel).error;
}
cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig) {
  return find_kernel(__func__, kernel).error;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes) {
  const Result result = ask_about_kernel(__func__, Call::count_resident, kernel, threads, shared_bytes);
  return result.failed() ? result.error : give(blocks, __func__, result.values[0]);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
