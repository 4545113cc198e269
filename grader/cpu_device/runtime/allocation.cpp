// Device memory, and the harness's hooks.
#include "cpu_device/runtime/hooks.hpp"
#include "cpu_device/runtime/host_memory.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

using protocol::Memory;

cudaError_t allocate_on_device(const char* function, void** pointer, std::size_t bytes,
                               bool in_stream_order = false) {
  return ask_for(pointer, function, Call::allocate,
                 {bytes, static_cast<std::uint64_t>(Memory::device), in_stream_order});
}

cudaError_t allocate_rows(const char* function, void** pointer, size_t* pitch, size_t width, size_t height) {
  constexpr std::size_t row_alignment = 512;
  if (pitch == nullptr) return refuse_null(function);
  *pitch = (width + row_alignment - 1) / row_alignment * row_alignment;
  std::size_t bytes = 0;
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes)) bytes = SIZE_MAX;
  return allocate_on_device(function, pointer, bytes);
}

cudaError_t release(const char* function, void* pointer, Memory memory) {
  const RuntimeWork work;
  const std::lock_guard lock(runtime_mutex());
  const Result result = ask(function, Call::release, {number(pointer), static_cast<std::uint64_t>(memory)});
  if (!result.failed()) unmap_host_visible(pointer);
  return result.error;
}

Result memory_at(const char* function, const void* pointer) {
  return ask(function, Call::describe_pointer, {number(pointer)});
}

// Where managed memory lives changes no result.
cudaError_t accept_placement_hint(const char* function, const void* pointer) {
  const Result result = memory_at(function, pointer);
  if (result.failed() || Memory{result.values[0]} == Memory::managed) return result.error;
  return refuse(function, cudaErrorInvalidValue, "the memory is not managed");
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) { return allocate_on_device(__func__, pointer, bytes); }

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t) {
  return allocate_on_device(__func__, pointer, bytes, true);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t, cudaStream_t) {
  return allocate_on_device(__func__, pointer, bytes, true);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return allocate_rows(__func__, pointer, pitch, width, height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* block, cudaExtent extent) {
  if (block == nullptr) return refuse_null(__func__);
  *block = {.xsize = extent.width, .ysize = extent.height};
  return allocate_rows(__func__, &block->ptr, &block->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) { return release(__func__, pointer, Memory::device); }
cudaError_t cudaFreeHost(void* pointer) { return release(__func__, pointer, Memory::pinned); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return ask(__func__, Call::release,
             {number(pointer), static_cast<std::uint64_t>(Memory::device), number(stream), true})
      .error;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (attributes == nullptr) return refuse_null(__func__);
  const Result result = memory_at(__func__, pointer);
  const auto type =
      is_registered(pointer) ? cudaMemoryTypeHost : static_cast<cudaMemoryType>(result.values[0]);
  const bool known = type != cudaMemoryTypeUnregistered;
  *attributes = {.type = type,
                 .device = known ? 0 : cudaInvalidDeviceId,
                 .devicePointer = known ? const_cast<void*>(pointer) : nullptr,
                 .hostPointer = type != cudaMemoryTypeDevice ? const_cast<void*>(pointer) : nullptr};
  return result.error;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t, cudaMemLocation, unsigned, cudaStream_t) {
  return accept_placement_hint(__func__, pointer);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) {
  return accept_placement_hint(__func__, pointer);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t, int, cudaStream_t) {
  return accept_placement_hint(__func__, pointer);
}
cudaError_t cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, int) {
  return accept_placement_hint(__func__, pointer);
}
cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t, cudaMemLocation, unsigned, cudaStream_t) {
  return accept_placement_hint(__func__, pointer);
}
cudaError_t cudaMemAdvise_v2(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) {
  return accept_placement_hint(__func__, pointer);
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* pointer, size_t, unsigned) {
  return accept_placement_hint(__func__, pointer);
}

// The default pool keeps nothing back, so tuning it does nothing.
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) {
  return give(pool, __func__, reinterpret_cast<cudaMemPool_t>(1));
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void*) { return cudaSuccess; }
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) { return cudaSuccess; }

void warpgrade_name_buffer(const void* buffer, std::size_t bytes, const char* name) {
  ask(__func__, Call::name_buffer, {number(buffer), bytes}, {.payload = name});
}

void warpgrade_poison_buffer(void* buffer) { ask(__func__, Call::poison, {number(buffer)}); }

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
