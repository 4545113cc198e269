#include "harness/buffers.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "cpu_device/runtime/hooks.hpp"
#include "harness/pages.hpp"

namespace warpgrade::harness {
namespace {

void name_buffer(const void* buffer, std::size_t bytes, const char* name) {
  if (warpgrade_name_buffer != nullptr) warpgrade_name_buffer(buffer, bytes, name);
}

}  // namespace

Buffers::Buffers() {
  struct stat status {};
  ::fstat(arena_descriptor, &status);
  void* mapped = ::mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, arena_descriptor, 0);
  if (mapped == MAP_FAILED) {
    std::perror("the harness cannot map its arena");
    std::abort();
  }
  arena_ = static_cast<std::byte*>(mapped);
  ::close(arena_descriptor);
}

bool Buffers::fits(const StepRequest& request) const {
  for (std::size_t index = 0; index < request.count; ++index) {
    if (request.slots[index].bytes != layout_.slots[index].bytes) return false;
  }
  return request.count == layout_.count && request.timed == layout_.timed;
}

void Buffers::guard(const Slot& slot, int protection) const {
  ::mprotect(arena_ + slot.guard_offset, guard_bytes, protection);
}

void Buffers::release() {
  for (std::size_t index = 0; index < layout_.count; ++index) {
    const Slot& slot = layout_.slots[index];
    if (slot.place != Place::scalar) name_buffer(arguments_[index], 0, slot.name);
    if (slot.place == Place::host) {
      guard(slot, PROT_READ | PROT_WRITE);
    } else if (slot.place == Place::device) {
      require(cudaFree(arguments_[index]));
      if (twins_[index] != nullptr) require(cudaFree(twins_[index]));
      if (pinned_[index]) require(cudaHostUnregister(arena_ + slot.offset));
    }
    arguments_[index] = twins_[index] = nullptr;
    pinned_[index] = false;
  }
}

void Buffers::allocate() {
  for (std::size_t index = 0; index < layout_.count; ++index) {
    Slot& slot = layout_.slots[index];
    if (layout_.timed || layout_.metered) map_pages(arena_ + slot.offset, slot.bytes);
    if (slot.place == Place::scalar) {
      arguments_[index] = slot.scalar;
    } else if (slot.place == Place::host) {
      arguments_[index] = arena_ + slot.offset;
      guard(slot, PROT_NONE);
    } else {
      require(cudaMalloc(&arguments_[index], slot.bytes));
      if (!layout_.timed) continue;
      require(cudaMalloc(&twins_[index], slot.bytes));
      // Pinning only shortens the time for which the GPU is held, so it may fail.
      pinned_[index] =
          cudaHostRegister(arena_ + slot.offset, slot.bytes, cudaHostRegisterDefault) == cudaSuccess;
    }
  }
}

void Buffers::reserve(const StepRequest& request) {
  const bool same_sizes = fits(request);
  if (!same_sizes) release();
  layout_ = request;
  if (!same_sizes) allocate();
}

void Buffers::prepare(const StepRequest& request) {
  reserve(request);
  for (std::size_t index = 0; index < layout_.count; ++index) {
    const Slot& slot = layout_.slots[index];
    if (slot.bytes == 0) continue;
    name_buffer(arguments_[index], slot.bytes, slot.name);
    if (slot.place == Place::host) continue;
    if (slot.upload) {
      require(cudaMemcpy(staging(index), arena_ + slot.offset, slot.bytes, cudaMemcpyHostToDevice));
    } else if (warpgrade_poison_buffer != nullptr) {
      warpgrade_poison_buffer(arguments_[index]);
    } else {
      require(cudaMemset(arguments_[index], poison_byte, slot.bytes));
    }
  }
  require(cudaDeviceSynchronize());
}

void Buffers::reveal_inputs() const {
  for (std::size_t index = 0; index < layout_.count; ++index) {
    const Slot& slot = layout_.slots[index];
    if (twins_[index] == nullptr || !slot.upload) continue;
    require(cudaMemcpy(arguments_[index], twins_[index], slot.bytes, cudaMemcpyDeviceToDevice));
  }
}

void Buffers::seize_outputs() const {
  for (std::size_t index = 0; index < layout_.count; ++index) {
    const Slot& slot = layout_.slots[index];
    if (twins_[index] == nullptr || !slot.download) continue;
    require(cudaMemcpy(twins_[index], arguments_[index], slot.bytes, cudaMemcpyDeviceToDevice));
  }
  require(cudaDeviceSynchronize());
}

void Buffers::collect() const {
  for (std::size_t index = 0; index < layout_.count; ++index) {
    const Slot& slot = layout_.slots[index];
    if (slot.place != Place::device || !slot.download || slot.bytes == 0) continue;
    require(cudaMemcpy(arena_ + slot.offset, staging(index), slot.bytes, cudaMemcpyDeviceToHost));
  }
}

}  // namespace warpgrade::harness
