#pragma once

#include <functional>
#include <span>

#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {

// Makes pinned or managed memory visible at the address that kernels use for it.
void map_host_visible(std::uint64_t address, std::size_t bytes, const FileDescriptor& file);
cudaError_t allocate_host_visible(const char* function, void** pointer, std::size_t bytes,
                                  protocol::Memory memory);
void unmap_host_visible(void* pointer);
void forget_host_memory();

bool is_registered(const void* pointer);

// The device can't see registered memory, so kernels get a pinned mirror of it. This points `parameters`
// at the mirrors and runs `launch`; while there are mirrors, it waits for the kernel and copies them back.
cudaError_t launch_with_mirrors(const char* function, std::span<char> parameters, cudaStream_t stream,
                                const std::function<cudaError_t()>& launch);

}  // namespace warpgrade::cpu_device::runtime
