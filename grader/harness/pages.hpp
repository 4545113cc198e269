#pragma once

#include <cstddef>

namespace warpgrade::harness {

// Takes the page faults of shared memory now. Reading is enough: Linux then maps many pages at a time.
inline void map_pages(const volatile std::byte* begin, std::size_t bytes) {
  constexpr std::size_t smallest_page = 4096;
  for (std::size_t at = 0; at < bytes; at += smallest_page) static_cast<void>(begin[at]);
}

}  // namespace warpgrade::harness
