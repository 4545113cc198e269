#pragma once

#include <bitset>
#include <map>
#include <optional>

#include "cpu_device/memory/device_memory.hpp"

namespace warpgrade::cpu_device {

struct ShadowPages;

// The bytes of global memory that one launch or copy used, to hold it against work in other streams.
class Footprint {
 public:
  // From the pages that a launch's race checker has kept.
  void add_shadowed(const ShadowPages& shadowed, u32 cell_shift);
  // A range that was read or, given what it held `before`, written.
  void add_range(const Allocation& allocation, u64 offset, u64 bytes, const std::byte* before = nullptr);

  // An address at which it matters that `later` ran after this and not before. Storing the value that is
  // there already is no race, and then no longer counts against this one either.
  std::optional<u64> conflict_with(const Footprint& later);

 private:
  static constexpr u32 page_bytes = 4096;
  using Bits = std::bitset<page_bytes>;
  struct Page {
    Bits read, written, changed, atomic;
    u32 read_unit = 1;  // A launch knows its reads only to within cells of this size.
  };

  Page& page_of(const Allocation& allocation, u64 offset);
  static std::optional<u32> changed_under_reader(const Page& writer, const Page& reader);

  std::map<u64, Page> pages_;  // By the address of their first byte.
};

}  // namespace warpgrade::cpu_device
