#include "cpu_device/memory/region.hpp"

#include <algorithm>
#include <cstring>
#include <cwchar>

namespace warpgrade::cpu_device {

void mark_written(Region& region, u64 offset, u64 bytes) {
  if (region.written == nullptr) return;
  for (const u64 end = offset + bytes; offset < end;) {
    if (offset % 8 == 0 && end - offset >= 8) {
      std::memset(region.written + offset / 8, 0xFF, (end - offset) / 8);
      offset = end - (end - offset) % 8;
    } else {
      const u64 count = std::min(end - offset, 8 - offset % 8);
      const u8 bits = ((1U << count) - 1) << offset % 8;
      if (region.space == Space::global) {
        // Blocks on other threads may be writing the neighbouring bytes.
        const std::atomic_ref marks(region.written[offset / 8]);
        if ((marks.load(std::memory_order_relaxed) & bits) != bits)
          marks.fetch_or(bits, std::memory_order_relaxed);
      } else {
        region.written[offset / 8] |= bits;
      }
      offset += count;
    }
  }
}

bool find_defined_below(Region& region, u32 end) {
  static_assert(sizeof(wchar_t) == sizeof(u32));
  // It looks this far ahead, so that the next loads find the answer ready.
  constexpr u64 step = 4096;
  const auto* words = reinterpret_cast<const wchar_t*>(region.data);
  const std::size_t limit = std::min<u64>((end + step - 1) / step * step, region.size) / sizeof(u32);
  std::size_t at =
      region.written == nullptr ? limit : region.defined_bytes.load(std::memory_order_relaxed) / sizeof(u32);
  for (; at < limit; ++at) {
    const wchar_t* suspect = std::wmemchr(words + at, static_cast<wchar_t>(-1), limit - at);
    at = suspect == nullptr ? limit : suspect - words;
    if (at == limit || !any_written(region, at * sizeof(u32), sizeof(u32))) break;
  }
  region.defined_bytes.store(at * sizeof(u32), std::memory_order_relaxed);
  return end <= at * sizeof(u32);
}

bool any_written(const Region& region, u64 offset, u64 bytes) {
  if (region.written == nullptr) return true;
  for (u64 byte = offset; byte < offset + bytes; ++byte) {
    if ((region.written[byte / 8] >> byte % 8 & 1) != 0) return true;
  }
  return false;
}

}  // namespace warpgrade::cpu_device
