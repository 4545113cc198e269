#include "cpu_device/jit/code.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstring>

namespace warpgrade::cpu_device::jit {

Code::Code(std::span<const u8> bytes, std::size_t entry) {
  // If all code began at the start of a page, it would crowd a few sets of the processor's caches.
  static std::atomic<u32> made = 0;
  const std::size_t start = std::size_t{made++} * 11 % 48 * 64;
  const std::size_t size = start + bytes.size();
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return;
  pages_ = {pages, [size](void* mapped) { munmap(mapped, size); }};
  u8* const first = static_cast<u8*>(pages) + start;
  std::memcpy(first, bytes.data(), bytes.size());
  if (mprotect(pages, size, PROT_READ | PROT_EXEC) == 0) entry_ = first + entry;
}

}  // namespace warpgrade::cpu_device::jit
