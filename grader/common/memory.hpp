#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <span>
#include <utility>

#include "common/files.hpp"

namespace warpgrade {

// Mapped pages. Fresh ones are zero and cost nothing until they are touched.
class Memory {
 public:
  Memory() = default;
  explicit Memory(std::size_t bytes)
      : Memory(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1) {
    // Page faults would otherwise take longer than filling a large matrix does.
    ::madvise(data_, size_, MADV_HUGEPAGE);
  }
  Memory(std::size_t bytes, int protection, int flags, int descriptor) : size_(bytes) {
    if (bytes == 0) return;
    void* mapped = ::mmap(nullptr, bytes, protection, flags | MAP_NORESERVE, descriptor, 0);
    if (mapped == MAP_FAILED) throw_system_error("map memory");
    data_ = static_cast<std::byte*>(mapped);
  }
  Memory(Memory&& other) noexcept { *this = std::move(other); }
  Memory& operator=(Memory&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Memory() {
    if (data_ != nullptr) ::munmap(data_, size_);
  }

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace warpgrade
