#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/simd/addresses.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// For lanes that lie side by side or coincide: each one's distance in words from the first. Rotating makes
// any other distance, a misaligned one too, at least `width`.
inline U word_distances(U offsets, u32 first) { return (offsets - first) >> 2 | (offsets - first) << 30; }

inline U gather_scattered(const std::byte* data, U offsets) {
  // Through memory: extracting lanes one by one is slower, and so is the gather instruction.
  volatile U spilled = offsets;
  const auto word = [&](u32 lane) {
    u32 value;
    std::memcpy(&value, data + reinterpret_cast<const volatile u32*>(&spilled)[lane], sizeof value);
    return value;
  };
  return [&]<u32... lane>(std::integer_sequence<u32, lane...>) { return U{word(lane)...}; }
  (std::make_integer_sequence<u32, width>{});
}

[[gnu::always_inline]] inline U gather(const std::byte* data, U offsets) {
  const U distances = word_distances(offsets, offsets[0]);
  if (lanes_at_least(distances, splat(width)) == 0)
    return permute(load_unaligned(data + offsets[0]), distances);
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
  Row* const rows = warp.rows;
  const Mask active = warp.active;
  for (u32 word = 0; word < count; ++word) {
    Row& result = rows[op.rows[1 + word]];
    for_each_part([&](u32 part) { put(result, part, active, words[word][part]); });
  }
  return true;
}

template <Space space, bool one_word>
[[gnu::noinline, gnu::flatten]] void load_anywhere(Warp& warp, const Op& op) {
  Vectors offsets;
  Region* region = locate<space>(warp, op, op.offset, op.bytes, offsets);
  if (region == nullptr) return run_load(warp, op);
  if (space != Space::local && watch_of(*region) != Watch::writes) {
    if (!show_to_checks(warp, op, *region, Touch::read, offsets)) return run_load(warp, op);
  } else if (space == Space::shared && warp.block->checks) {
    note_shared_reads(*region, offsets, op.bytes);
  }
  if (!fill_results<one_word>(
          warp, op, [&](u32 word, u32 part) { return gather(region->data + 4 * word, offsets[part]); })) {
    run_load(warp, op);
  }
}

// The commonest case: each vector is one load from its first lane's address, so bounds are a matter for
// scalars.
template <Space space>
[[gnu::flatten]] void load_word(Warp& warp, const Op& op) {
  constexpr auto otherwise = load_anywhere<space, true>;
  Block& block = *warp.block;
  const Row* address = warp.rows + op.rows[0];
  Region* region = region_at<space>(block, address[0][0] + op.offset, address[1][0]);
  if (space == Space::local || warp.active != all_lanes || region == nullptr || block.counts_traffic ||
      watch_of(*region) != Watch::writes || region->data == nullptr) {
    return otherwise(warp, op);
  }
  const u32 shift = op.offset - region->base;
  const u32 words_in_region = region->size / 4;
  Vectors words;
  U strays{};
#pragma GCC unroll 4
  for (u32 part = 0; part < parts; ++part) {
    const u32 leader = address[0][part * width];
    const u32 first = std::rotr(leader + shift, 2);
    const u32 room = words_in_region - first;
    const U distances = word_distances(vectors_of(address[0])[part], leader);
    if (first >= words_in_region || lanes_at_least(distances, splat(room < width ? room : width)) != 0)
      return otherwise(warp, op);
    if (space == Space::global) strays |= vectors_of(address[1])[part] ^ address[1][0];
    words[part] = permute(load_unaligned(region->data + 4 * u64{first}), distances);
  }
  if (space == Space::global && nonzero_lanes(strays) != 0) return otherwise(warp, op);
  if (space == Space::shared && block.checks) {
    Vectors offsets;
    for_each_part([&](u32 part) { offsets[part] = vectors_of(address[0])[part] + shift; });
    note_shared_reads(*region, offsets, 4);
  }
  if (!fill_results<true>(warp, op, [&](u32 /*word*/, u32 part) { return words[part]; })) otherwise(warp, op);
}

template <Space space, bool one_word>
[[gnu::noinline, gnu::flatten]] void load_from_scattered_group(Warp& warp, const Op& op) {
  const LoadGroup& group = warp.block->load_groups[op.group];
  const auto fetch = [&](u32 word, u32 part) {
    return gather_scattered(group.data + op.offset + 4 * word, vectors_of(group.offsets)[part]);
  };
  if (group.shape != LoadGroup::scattered || !fill_results<one_word>(warp, op, fetch))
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
  Vectors offsets;
  Region* region = locate<space>(warp, op, lowest, extent, offsets);
  group.shape = LoadGroup::unknown;
  if (region != nullptr && watch_of(*region) == Watch::writes) {
    if (space == Space::shared && warp.block->checks) note_shared_reads(*region, offsets, extent);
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
