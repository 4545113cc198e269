#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/simd/addresses.hpp"
#include "cpu_device/simd/fours.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// For lanes that lie side by side or coincide: each one's distance in words from the first. Rotating makes
// any other distance, a misaligned one too, at least `width`.
inline U word_distances(U offsets, u32 first) { return (offsets - first) >> 2 | (offsets - first) << 30; }

[[gnu::always_inline]] inline U gather(const std::byte* data, U offsets) {
  const U distances = word_distances(offsets, offsets[0]);
  if (lanes_at_least(distances, splat(width)) == 0)
    return permute(load_unaligned(data + offsets[0]), distances);
  if (lanes_at_least(distances, splat(2 * width)) == 0) return pick_from_two(data + offsets[0], distances);
  return gather_scattered(data, offsets);
}

[[gnu::always_inline]] inline void note_shared_reads(Region& region, const Vectors& offsets, u32 extent) {
  U& begin = vectors_of(static_cast<SharedRegion&>(region).reads_begin)[0];
  U& end = vectors_of(static_cast<SharedRegion&>(region).reads_end)[0];
  U lowest = offsets[0];
  U highest = offsets[0];
  for_each_part([&](u32 part) {
    lowest = smaller(lowest, offsets[part]);
    highest = larger(highest, offsets[part]);
  });
  begin = smaller(begin, lowest);
  end = larger(end, highest + extent);
}

// For a region whose reads are not watched one by one. It stays so, and in place, for the rest of the
// attempt.
template <Space space>
[[gnu::always_inline]] inline void note_free_read(Warp& warp, const Op& op, Region& region,
                                                  const Vectors& offsets, u32 extent) {
  Block& block = *warp.block;
  if (space == Space::shared && block.checks) note_shared_reads(region, offsets, extent);
  if (space != Space::global || static_cast<Allocation&>(region).kind == Allocation::heap) return;
  block.recent_regions[op.index % block.recent_regions.size()] = {
      region.data, static_cast<u32>(static_cast<Allocation&>(region).address >> 32), region.base,
      region.size / 4};
}

// Fills the results from `fetch(word, part)`. When checks are on, a value that looks like poison makes it
// leave them alone and give false.
template <bool one_word, class Fetch>
[[gnu::always_inline]] inline bool fill_results(Warp& warp, const Op& op, Fetch fetch) {
  const u32 count = one_word ? 1 : (op.bytes + 3) / 4;
  const u32 own_bits = one_word || op.bytes >= 4 ? ~u32{0} : (1 << 8 * op.bytes) - 1;
  Vectors words[one_word ? 1 : 4];  // NOLINT(modernize-avoid-c-arrays)
  U highest{};
  for (u32 word = 0; word < count; ++word) {
    for_each_part(
        [&](u32 part) { highest = larger(highest, words[word][part] = fetch(word, part) & own_bits); });
  }
  if (warp.block->checks && lanes_at_least(highest, splat(own_bits)) != 0) return false;

  const Mask active = warp.active;
  for (u32 word = 0; word < count; ++word) {
    Row& result = warp.operand(op, 1 + word);
    for_each_part([&](u32 part) { put(result, part, active, words[word][part]); });
  }
  return true;
}

[[gnu::noinline, gnu::flatten]] inline bool fill_fours(Warp& warp, const Op& op, const std::byte* data,
                                                       const U* offsets) {
  FourVectors words[parts];  // NOLINT(modernize-avoid-c-arrays)
  for_each_part([&](u32 part) { gather_fours(data, offsets[part], words[part]); });
  return fill_results<false>(warp, op, [&](u32 word, u32 part) { return words[part][word]; });
}

// Fills the results from each lane's offset in `data`, with `gather_word` for any size but 16 bytes.
template <bool one_word, auto gather_word>
[[gnu::always_inline]] inline bool fill_from(Warp& warp, const Op& op, const std::byte* data,
                                             const U* offsets) {
  if (!one_word && op.bytes == 16) return fill_fours(warp, op, data, offsets);
  return fill_results<one_word>(
      warp, op, [&](u32 word, u32 part) { return gather_word(data + 4 * word, offsets[part]); });
}

template <Space space, bool one_word>
[[gnu::noinline, gnu::flatten]] void load_anywhere(Warp& warp, const Op& op) {
  Vectors offsets;
  Region* region = locate<space>(warp, op, op.offset, op.bytes, offsets);
  if (region == nullptr) return run_load(warp, op);
  if (space != Space::local && watch_of(*region) != Watch::writes) {
    if (!show_to_checks<space, Touch::read>(warp, op, *region, one_word ? 4 : op.bytes, warp.active, offsets))
      return run_load(warp, op);
  } else {
    note_free_read<space>(warp, op, *region, offsets, op.bytes);
  }
  if (!fill_from<one_word, gather>(warp, op, region->data, offsets)) run_load(warp, op);
}

// The commonest case: a whole warp reads neighbouring words of the region that this instruction
// read last time. Each vector is then one load from its first lane's address. `span` is how many words
// further on must be readable too. Nothing here waits for a look-up, so the processor can run ahead.
template <Space space>
[[gnu::always_inline]] inline bool find_windows(Warp& warp, const Op& op, s32 displacement, u32 span,
                                                std::array<const std::byte*, 8>& windows, U* distances) {
  Block& block = *warp.block;
  const RecentRegion& recent = block.recent_regions[op.index % block.recent_regions.size()];
  if (space != Space::global || warp.active != all_lanes || block.counts_traffic) return false;
  const Row* address = &warp.operand(op, 0);
  if (span != 0 && span >= recent.words) return false;
  U furthest{};
  U strays{};
  for_each_part([&](u32 part) {
    const U words = word_distances(vectors_of(address[0])[part], recent.base - displacement);
    windows[part] = recent.data + (s64{address[0][part * width]} - recent.base);
    distances[part] = words - permute(words, U{});
    furthest = larger(furthest, words);
    strays |= (distances[part] & ~(width - 1)) | (vectors_of(address[1])[part] ^ recent.upper);
  });
  return (nonzero_lanes(strays) | lanes_at_least(furthest, splat(recent.words - span))) == 0;
}

template <Space space>
[[gnu::flatten]] void load_word(Warp& warp, const Op& op) {
  std::array<const std::byte*, 8> windows;
  Vectors distances;
  const auto fetch = [&](u32 /*word*/, u32 part) {
    return permute(load_unaligned(windows[part] + op.offset), distances[part]);
  };
  if (!find_windows<space>(warp, op, op.offset, 0, windows, distances) ||
      !fill_results<true>(warp, op, fetch)) {
    load_anywhere<space, true>(warp, op);
  }
}

template <Space space, bool one_word>
[[gnu::noinline, gnu::flatten]] void load_from_scattered_group(Warp& warp, const Op& op) {
  const LoadGroup& group = warp.block->load_groups[op.group];
  if (group.shape != LoadGroup::scattered ||
      !fill_from<one_word, gather_scattered>(warp, op, group.data + op.offset, vectors_of(group.offsets)))
    load_anywhere<space, one_word>(warp, op);
}

template <Space space, bool one_word>
[[gnu::flatten]] void follow_group(Warp& warp, const Op& op) {
  const LoadGroup& group = warp.block->load_groups[op.group];
  const auto fetch = [&](u32 word, u32 part) {
    return permute(load_unaligned(group.windows[part] + op.offset + 4 * word),
                   vectors_of(group.offsets)[part]);
  };
  if (group.shape != LoadGroup::neighbours || !fill_results<one_word>(warp, op, fetch))
    load_from_scattered_group<space, one_word>(warp, op);
}

template <Space space, bool one_word>
[[gnu::flatten]] void lead_group(Warp& warp, const Op& op) {
  LoadGroup& group = warp.block->load_groups[op.group];
  const s32 lowest = op.info->group_offsets[0];
  const u32 extent = op.info->group_offsets[1] - lowest + op.bytes;
  if (one_word &&
      find_windows<space>(warp, op, lowest, extent / 4, group.windows, vectors_of(group.offsets))) {
    group.shape = LoadGroup::neighbours;
    return follow_group<space, one_word>(warp, op);
  }
  Vectors offsets;
  Region* region = locate<space>(warp, op, lowest, extent, offsets);
  group.shape = LoadGroup::unknown;
  if (region != nullptr && watch_of(*region) == Watch::writes) {
    note_free_read<space>(warp, op, *region, offsets, extent);
    group.data = region->data - lowest;
    U furthest{};
    for_each_part([&](u32 part) {
      group.windows[part] = group.data + offsets[part][0];
      furthest =
          larger(furthest, vectors_of(group.offsets)[part] = word_distances(offsets[part], offsets[part][0]));
    });
    group.shape = lanes_at_least(furthest, splat(width)) == 0 ? LoadGroup::neighbours : LoadGroup::scattered;
    if (group.shape == LoadGroup::scattered)
      for_each_part([&](u32 part) { vectors_of(group.offsets)[part] = offsets[part]; });
  }
  follow_group<space, one_word>(warp, op);
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
