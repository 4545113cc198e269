#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/lanes/fours.hpp"
#include "cpu_device/simd/addresses.hpp"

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
  const U from_last = word_distances(offsets, offsets[width - 1]);
  if (lanes_at_least(from_last, splat(width)) == 0)
    return permute(load_unaligned(data + offsets[width - 1]), from_last);
  return gather_scattered(data, offsets);
}

// A `size` of 0 is that of the instruction, up to 8 bytes.
template <Space space, u32 size>
[[gnu::noinline, gnu::flatten]] void load_lanes(Warp& warp, const Op& op) {
  const u32 bytes = size != 0 ? size : op.bytes;
  const Mask active = warp.active;
  RegionAccess<space, Touch::read> transfer(warp, op, bytes, active);
  if (!transfer.locate(&warp.operand(op, 0), op.offset)) return run_load(warp, op);
  transfer.announce();
  if (space == Space::global)
    prefetch_next(warp, op.site, *transfer.region, warp.operand(op, 0), op.offset, size == 16 ? 4 : 8);

  const std::byte* const data = transfer.region->data;
  const u32 own_bits = bytes >= 4 ? ~u32{0} : (1 << 8 * bytes) - 1;
  const u32 sign = bytes < 4 && op.info->form.type().is_signed() ? own_bits / 2 + 1 : 0;
  Vectors highest;
  for_each_part([&](u32 part) {
    highest[part] = U{};
    const auto keep = [&](u32 word, U value) {
      highest[part] = larger(highest[part], value);
      put(warp.operand(op, 1 + word), part, active, (value ^ sign) - sign);
    };
    if constexpr (size == 16) {
      FourVectors words;
      gather_fours(data, transfer.offsets[part], words);
      unrolled<4>([&](u32 word) { keep(word, words[word]); });
    } else {
      keep(0, gather(data, transfer.offsets[part]) & own_bits);
      if (bytes == 8) keep(1, gather(data + 4, transfer.offsets[part]));
    }
  });
  U of_all{};
  for_each_part([&](u32 part) { of_all = larger(of_all, highest[part]); });
  if (lanes_at_least(of_all, splat(own_bits)) == 0) return;
  Mask suspects = 0;
  for_each_part(
      [&](u32 part) { suspects |= lanes_at_least(highest[part], splat(own_bits)) << part * width; });
  transfer.announce_poison(suspects);
}

// What holds for one region is found out once, for all these warps.
template <Space space>
[[gnu::always_inline]] inline void load_runs(std::span<Warp> warps, const Op& op) {
  Runs<space> runs;
  Block& block = *warps[0].block;
  const u8 interest =
      runs.choose_region(warps[0], op)
          ? block.observers.interest_in(execution_of(warps[0], op, all_lanes), *runs.region, Touch::read)
          : u8{in_values};
  for (Warp& warp : warps) {
    const Row* address = &warp.operand(op, 0);
    if ((interest & (in_values | in_requests)) != 0 || !runs.fit(address)) {
      load_lanes<space, 4>(warp, op);
      continue;
    }
    if ((interest & in_addresses) != 0) {
      block.observers.announce(runs.access(warp, op, Touch::read));
    } else if ((interest & in_span) != 0) {
      const auto [lowest, furthest] = std::ranges::minmax(runs.starts);
      block.observers.announce(ReadSpan{*runs.region, lowest, furthest + 4 * width});
    }
    Vectors words;
    U highest{};
    for_each_part([&](u32 part) {
      highest = larger(highest, words[part] = load_unaligned(runs.data + runs.starts[part]));
    });
    if (space == Space::global) prefetch_next(warp, op.site, *runs.region, *address, op.offset, 8);
    const auto keep = [&] {
      for_each_part([&](u32 part) { vectors_of(warp.operand(op, 1))[part] = words[part]; });
    };
    if (!any_bits(as<U>(highest == ~u32{0})) || (interest & in_poison) == 0) [[likely]] {
      keep();
      continue;
    }
    // The result may have the address's row.
    const Access access = runs.access(warp, op, Touch::read);
    keep();
    announce_poison(warp, access, all_lanes, (interest & in_addresses) == 0);
  }
}

template <Space space>
void load_polling(Warp& warp, const Op& op) {
  load_lanes<space, 0>(warp, op);
  warp.polled = true;
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
