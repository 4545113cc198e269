#include "cpu_device/races/footprint.hpp"

#include <cstring>

#include "cpu_device/races/global_shadow.hpp"
#include "cpu_device/races/ownership.hpp"

namespace warpgrade::cpu_device {

namespace {

// For each cell, an owner word that tells what was done to it.
std::vector<u32> uses_of(const PackedCells& cells, ShadowLevel level) {
  std::vector<u32> words = cells.words();
  if (level != ShadowLevel::history) return words;
  std::vector<ShadowCell> histories(words.size() * sizeof(u32) / sizeof(ShadowCell));
  std::memcpy(static_cast<void*>(histories.data()), words.data(), words.size() * sizeof(u32));
  words.clear();
  for (const ShadowCell& history : histories) {
    const u32 write =
        history.write.touch == Touch::atomic ? ownership::atomic_by_any : ownership::written_by_one;
    words.push_back(history.write.block != 0       ? write
                    : history.others[0].block != 0 ? ownership::read_by_many
                                                   : 0);
  }
  return words;
}

}  // namespace

void Footprint::add_shadowed(const ShadowPages& shadowed, u32 cell_shift) {
  static_assert(page_bytes == shadow_page_bytes);
  const Allocation& allocation = shadowed.allocation;
  shadowed.for_each([&](std::size_t number, const ShadowPage& source) {
    if (!source.cells.was_used()) return;
    const std::vector<u32> owners = uses_of(source.cells, shadowed.level);
    const u64 start = number * page_bytes;
    Page& page = page_of(allocation, start);
    page.read_unit = 1 << cell_shift;
    for (u32 byte = 0; byte < std::min<u64>(page_bytes, allocation.size - start); ++byte) {
      const u32 owner = owners[byte >> cell_shift];
      if (owner == 0) continue;
      if ((owner & ownership::written_by_one) == 0) {
        page.read[byte] = true;
        continue;
      }
      page.written[byte] = true;
      page.atomic[byte] = (owner & ownership::atomic_by_any) == ownership::atomic_by_any;
      page.changed[byte] =
          source.has_backups && std::byte{source.backups[0][byte]} != allocation.data[start + byte];
    }
  });
}

void Footprint::add_range(const Allocation& allocation, u64 offset, u64 bytes, const std::byte* before) {
  for (u64 done = 0; done < bytes;) {
    Page& page = page_of(allocation, offset + done);
    for (u32 byte = (offset + done) % page_bytes; byte < page_bytes && done < bytes; ++byte, ++done) {
      (before != nullptr ? page.written : page.read)[byte] = true;
      if (before != nullptr) page.changed[byte] = before[done] != allocation.data[offset + done];
    }
  }
}

Footprint::Page& Footprint::page_of(const Allocation& allocation, u64 offset) {
  return pages_[allocation.address + offset / page_bytes * page_bytes];
}

std::optional<u32> Footprint::changed_under_reader(const Page& writer, const Page& reader) {
  const Bits suspects = writer.changed & reader.read;
  for (u32 byte = suspects._Find_first(); byte < page_bytes; byte = suspects._Find_next(byte)) {
    const u32 cell = byte / reader.read_unit * reader.read_unit;
    u32 written = 0;
    while (written < reader.read_unit && writer.written[cell + written]) ++written;
    if (written == reader.read_unit) return cell;
  }
  return std::nullopt;
}

std::optional<u64> Footprint::conflict_with(const Footprint& later) {
  for (const auto& [address, theirs] : later.pages_) {
    const auto found = pages_.find(address);
    if (found == pages_.end()) continue;
    Page& ours = found->second;
    if (const auto byte = changed_under_reader(ours, theirs)) return address + *byte;
    if (const auto byte = changed_under_reader(theirs, ours)) return address + *byte;
    const Bits overwritten = ours.written & theirs.changed & ~(ours.atomic & theirs.atomic);
    if (overwritten.any()) return address + overwritten._Find_first();
    ours.changed &= ~theirs.written | theirs.atomic;
  }
  return std::nullopt;
}

}  // namespace warpgrade::cpu_device
