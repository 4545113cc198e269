#pragma once

#include "cpu_device/checks/watch.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/simd/vectors.hpp"

// Loads and stores that stay within one region. Anything else, and anything that looks like a fault, is left
// to the general handlers, so nothing is reported from here.
namespace warpgrade::cpu_device::simd {
namespace {

// The words at these byte offsets. Most warps read one word or neighbouring ones, which is a single load.
[[gnu::always_inline]] inline U gather(const void* base, U offsets) {
  const auto* data = static_cast<const std::byte*>(base);
  const u32 first = offsets[0];
  const U distances = offsets - first;
  if (nonzero_lanes(distances & ~(4 * width - 4)) == 0)
    return permute(load_unaligned(data + first), distances >> 2);
#if defined(__AVX2__) && !defined(__clang__)
  return [&]<u32... lane>(std::integer_sequence<u32, lane...>) {
    // Through memory: extracting lanes one by one is slower, and so is the gather instruction.
    volatile U spilled = offsets;
    const auto* at = reinterpret_cast<const volatile u32*>(&spilled);
    const auto word = [&](u32 offset) {
      u32 value;
      std::memcpy(&value, data + offset, sizeof value);
      return value;
    };
    return U{word(at[lane])...};
  }
  (std::make_integer_sequence<u32, width>{});
#else
  U words;
  for (u32 lane = 0; lane < width; ++lane) {
    u32 value;
    std::memcpy(&value, data + offsets[lane], sizeof value);
    words[lane] = value;
  }
  return words;
#endif
}

// Writes the low `bytes` of each of these lanes' words. Of two lanes with one offset, the higher wins.
[[gnu::always_inline]] inline void scatter(void* base, U offsets, U words, Mask lanes, u32 bytes) {
  auto* data = static_cast<std::byte*>(base);
  if (bytes == 4 && lanes == part_lanes && nonzero_lanes(offsets - offsets[0] - 4 * lane_numbers()) == 0) {
    std::memcpy(data + offsets[0], &words, sizeof words);
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = __builtin_ctz(lanes);
    const u32 word = words[lane];
    if (bytes == 4) std::memcpy(data + offsets[lane], &word, 4);
    if (bytes == 2) std::memcpy(data + offsets[lane], &word, 2);
    if (bytes == 1) std::memcpy(data + offsets[lane], &word, 1);
  }
}

template <Space space>
[[gnu::always_inline]] inline Region* region_at(Block& block, u32 low, u32 high) {
  if (space == Space::local) return &block.local;
  if (space == Space::global) return block.memory.find(u64{high} << 32);
  const u32 variable = low >> address_map::shared_shift;
  return variable < block.shared_count ? &block.shared[variable] : nullptr;
}

[[gnu::always_inline]] inline void note_shared_reads(Region& region, const U* offsets, u32 bytes) {
  U& begin = vectors_of(static_cast<SharedRegion&>(region).reads_begin)[0];
  U& end = vectors_of(static_cast<SharedRegion&>(region).reads_end)[0];
  U lowest = offsets[0];
  U highest = offsets[0];
#pragma GCC unroll 8
  for (u32 part = 1; part < parts; ++part) {
    lowest = lowest < offsets[part] ? lowest : offsets[part];
    highest = highest > offsets[part] ? highest : offsets[part];
  }
  highest += bytes;
  begin = begin < lowest ? begin : lowest;
  end = end > highest ? end : highest;
}

// The region that all active lanes address, in bounds and aligned, or null. Idle lanes get an active one's
// offset.
template <Space space>
[[gnu::always_inline]] inline Region* locate(const Warp& warp, const Op& op, u32 bytes,
                                             U (&offsets)[parts]) {  // NOLINT
  Block& block = *warp.block;
  const Row* address = warp.rows + op.rows[0];
  const Mask active = warp.active;
  const u32 first = __builtin_ctz(active);
  const u32 low = address[0][first] + op.offset;
  const u32 high = space == Space::global ? address[1][first] : 0;
  Region* region = region_at<space>(block, low, high);
  if (region == nullptr || region->data == nullptr || region->size < bytes || block.counts_traffic)
    return nullptr;

  U furthest{};
  U strays{};
  for (u32 part = 0; part < parts; ++part) {
    U offset = vectors_of(address[0])[part] + (op.offset - region->base);
    U upper = space == Space::global ? vectors_of(address[1])[part] ^ high : U{};
    if (active != all_lanes) {
      offset = blend(active >> part * width, offset, splat(low - region->base));
      upper = blend(active >> part * width, upper, U{});
    }
    furthest = furthest > offset ? furthest : offset;
    strays |= upper | (offset & (bytes - 1));
    if constexpr (space == Space::local)
      offset += (warp.first_thread + part * width + lane_numbers()) * block.local_stride;
    offsets[part] = offset;
  }
  if ((nonzero_lanes(strays) | lanes_at_least(furthest, splat(region->size - bytes + 1))) != 0)
    return nullptr;
  return region;
}

// False when the access needs the general handler.
[[gnu::noinline]] bool show_to_checks(Warp& warp, const Op& op, Region& region, Touch touch,
                                      const U* offsets) {
  if (region.watch.load(std::memory_order_relaxed) == Watch::history) return false;
  Row row;
  std::memcpy(&row, offsets, sizeof row);
  watch({warp, op, region, touch, op.bytes, warp.active, row});
  return true;
}

// Whether the lanes' words that look like poison were all written on purpose.
[[gnu::noinline]] bool are_written(const Region& region, const U* offsets, const U* words, u32 skipped,
                                   u32 bytes) {
  for (u32 part = 0; part < parts; ++part) {
    for (Mask lanes = lanes_at_least(words[part], splat(~u32{0} >> (32 - 8 * bytes))); lanes != 0;
         lanes &= lanes - 1) {
      if (!any_written(region, offsets[part][__builtin_ctz(lanes)] + skipped, bytes)) return false;
    }
  }
  return true;
}

template <Space space, bool one_word>
[[gnu::noinline]] void load_handler(Warp& warp, const Op& op) {
  const u32 bytes = one_word ? 4 : op.bytes;
  U offsets[parts];  // NOLINT(modernize-avoid-c-arrays)
  Region* region = locate<space>(warp, op, bytes, offsets);
  if (region == nullptr) return run_load(warp, op);
  const bool checks = warp.block->checks;
  if (space != Space::local && region->watch.load(std::memory_order_relaxed) != Watch::writes) {
    if (!show_to_checks(warp, op, *region, Touch::read, offsets)) return run_load(warp, op);
  } else if (space == Space::shared && checks) {
    note_shared_reads(*region, offsets, bytes);
  }

  const u32 word_bytes = bytes < 4 ? bytes : 4;
  const u32 own_bits = ~u32{0} >> (32 - 8 * word_bytes);
  const u32 count = (bytes + 3) / 4;
  U words[one_word ? 1 : 4][parts];  // NOLINT(modernize-avoid-c-arrays)
  for (u32 word = 0; word < count; ++word) {
    U highest{};
    for (u32 part = 0; part < parts; ++part) {
      const U value = words[word][part] = gather(region->data + 4 * word, offsets[part]) & own_bits;
      highest = highest > value ? highest : value;
    }
    if (lanes_at_least(highest, splat(own_bits)) != 0 && checks &&
        !are_written(*region, offsets, words[word], 4 * word, word_bytes)) {
      return run_load(warp, op);
    }
  }
  Row* const rows = warp.rows;
  const Mask active = warp.active;
  for (u32 word = 0; word < count; ++word) {
    Row& result = rows[op.rows[1 + word]];
    for (u32 part = 0; part < parts; ++part) put(result, part, active, words[word][part]);
  }
}

// The commonest instruction of all: a whole warp loads words that lie side by side or coincide. Each vector
// is one load from its first lane's address, whose bounds are a matter for scalars.
template <Space space>
void load_neighbours(Warp& warp, const Op& op) {
  constexpr auto otherwise = load_handler<space, true>;
  Block& block = *warp.block;
  const Row* address = warp.rows + op.rows[0];
  Region* region = region_at<space>(block, address[0][0] + op.offset, address[1][0]);
  if (warp.active != all_lanes || region == nullptr || block.counts_traffic ||
      region->watch.load(std::memory_order_relaxed) != Watch::writes || region->data == nullptr) {
    return otherwise(warp, op);
  }
  const u32 shift = op.offset - region->base;
  const u32 words_in_region = region->size / 4;
  U words[parts];  // NOLINT(modernize-avoid-c-arrays)
  U highest{};
#pragma GCC unroll 8
  for (u32 part = 0; part < parts; ++part) {
    // Rotating turns a misaligned offset into a huge index.
    const u32 leader = address[0][part * width];
    const u32 first = std::rotr(leader + shift, 2);
    const U distances = vectors_of(address[0])[part] - leader;
    U indices = distances >> 2 | distances << 30;
    if (space == Space::global) indices |= (vectors_of(address[1])[part] ^ address[1][0]) != 0 ? ~U{} : U{};
    if (first >= words_in_region) return otherwise(warp, op);
    const u32 room = words_in_region - first;
    if (lanes_at_least(indices, splat(room < width ? room : width)) != 0) return otherwise(warp, op);
    words[part] = permute(load_unaligned(region->data + 4 * u64{first}), indices);
    highest = highest > words[part] ? highest : words[part];
  }
  if (block.checks) {
    if (lanes_at_least(highest, ~U{}) != 0) return otherwise(warp, op);
    if constexpr (space == Space::shared) {
      U offsets[parts];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 8
      for (u32 part = 0; part < parts; ++part) offsets[part] = vectors_of(address[0])[part] + shift;
      note_shared_reads(*region, offsets, 4);
    }
  }
  U* result = vectors_of(warp.rows[op.rows[1]]);
#pragma GCC unroll 8
  for (u32 part = 0; part < parts; ++part) result[part] = words[part];
}

template <Space space, bool one_word>
void store_handler(Warp& warp, const Op& op) {
  const u32 bytes = one_word ? 4 : op.bytes;
  U offsets[parts];  // NOLINT(modernize-avoid-c-arrays)
  Region* region = locate<space>(warp, op, bytes, offsets);
  const bool checks = warp.block->checks;
  if (region == nullptr ||
      (space != Space::local && checks && !show_to_checks(warp, op, *region, Touch::write, offsets))) {
    return run_store(warp, op);
  }
  const u32 word_bytes = bytes < 4 ? bytes : 4;
  for (u32 word = 0; word < (bytes + 3) / 4; ++word) {
    for (u32 part = 0; part < parts; ++part) {
      const U value = vectors_of(warp.rows[op.rows[1 + word]])[part];
      const Mask lanes = warp.active >> part * width & part_lanes;
      scatter(region->data + 4 * word, offsets[part], value, lanes, word_bytes);
      if (!checks) continue;
      // The lanes with a byte that looks like poison.
      for (Mask rest = lanes & nonzero_lanes((~value - 0x0101'0101) & value & 0x8080'8080); rest != 0;
           rest &= rest - 1) {
        mark_written(*region, offsets[part][__builtin_ctz(rest)] + 4 * word, word_bytes);
      }
    }
  }
}

template <Space space>
constexpr Transfers transfers_in() {
  return {space == Space::local ? load_handler<space, true> : load_neighbours<space>,
          store_handler<space, true>, load_handler<space, false>, store_handler<space, false>};
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
