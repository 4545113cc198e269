#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/lanes/fours.hpp"
#include "cpu_device/simd/addresses.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// For a start that is a multiple of 8. Marking all is cheaper than a branch that can't be predicted.
[[gnu::always_inline]] inline void mark_whole_run(u8* written, u32 start) {
  std::memset(written + start / 8, 0xFF, sizeof(U) / 8);
}

[[gnu::always_inline]] inline void mark_run(Region& region, u32 start, U words) {
  if (region.written == nullptr) return;
  if (start % 8 == 0) return mark_whole_run(region.written, start);
  if (any_bits(poison_bits(words))) mark_written(region, start, sizeof words);
}

// Writes the low `bytes` of each of these lanes' words. Of two lanes with one offset, the higher wins.
[[gnu::always_inline]] inline void scatter(Region& region, U offsets, U words, Mask lanes, u32 bytes) {
  if (bytes == 4 && lanes == part_lanes && !any_bits(offsets - offsets[0] - 4 * lane_numbers())) {
    std::memcpy(region.data + offsets[0], &words, sizeof words);
    return mark_run(region, offsets[0], words);
  }
  std::byte* const data = region.data;
  const Spilled places(offsets);
  const Spilled values(words);
  for (const u32 lane : Lanes(lanes)) {
    const u32 word = values[lane];
    if (bytes == 4) std::memcpy(data + places[lane], &word, 4);
    if (bytes == 2) std::memcpy(data + places[lane], &word, 2);
    if (bytes == 1) std::memcpy(data + places[lane], &word, 1);
  }
  for (const u32 lane : Lanes(region.written == nullptr ? 0 : lanes & nonzero_lanes(poison_bits(words))))
    mark_written(region, places[lane], bytes);
}

// A `size` of 0 is that of the instruction, up to 8 bytes.
template <Space space, u32 size>
[[gnu::noinline, gnu::flatten]] void store_lanes(Warp& warp, const Op& op) {
  const u32 bytes = size != 0 ? size : op.bytes;
  const Mask active = warp.active;
  RegionAccess<space, Touch::write> transfer(warp, op, bytes, active);
  if (!transfer.locate(&warp.operand(op, 0), op.offset)) return run_store(warp, op);
  transfer.announce();
  Region& region = *transfer.region;
  for_each_part([&](u32 part) {
    const Mask lanes = active >> part * width & part_lanes;
    const U offsets = transfer.offsets[part];
    const auto value = [&](u32 word) { return vectors_of(warp.operand(op, 1 + word))[part]; };
    if constexpr (size == 16) {
      FourVectors words;
      U poisoned{};
      unrolled<4>([&](u32 word) { poisoned |= poison_bits(words[word] = value(word)); });
      scatter_fours(region.data, offsets, words, lanes);
      const Spilled places(offsets);
      for (const u32 lane : Lanes(region.written == nullptr ? 0 : lanes & nonzero_lanes(poisoned)))
        mark_aligned(region, places[lane], 16);
    } else {
      for (u32 word = 0; word < (bytes + 3) / 4; ++word)
        scatter(region, offsets + 4 * word, value(word), lanes, bytes < 4 ? bytes : 4);
    }
  });
}

// What holds for one region is found out once, for all these warps.
template <Space space>
[[gnu::always_inline]] inline void store_runs(std::span<Warp> warps, const Op& op) {
  Runs<space> runs;
  Observers::PerBlock& observers = warps[0].block->observers;
  const u8 interest =
      runs.choose_region(warps[0], op)
          ? observers.interest_in(execution_of(warps[0], op, all_lanes), *runs.region, Touch::write)
          : u8{in_values};
  for (Warp& warp : warps) {
    const Row* address = &warp.operand(op, 0);
    if ((interest & (in_values | in_requests)) != 0 || !runs.fit(address)) {
      store_lanes<space, 4>(warp, op);
      continue;
    }
    if ((interest & in_addresses) != 0) observers.announce(runs.access(warp, op, Touch::write));
    const U* const words = vectors_of(warp.operand(op, 1));
    u8* const written = runs.region->written;
    u32 any_start = 0;
    for_each_part([&](u32 part) {
      store_unaligned(runs.data + runs.starts[part], words[part]);
      any_start |= runs.starts[part];
    });
    if (written == nullptr) continue;
    if (any_start % 8 == 0) [[likely]] {
      for_each_part([&](u32 part) { mark_whole_run(written, runs.starts[part]); });
    } else {
      for_each_part([&](u32 part) { mark_run(*runs.region, runs.starts[part], words[part]); });
    }
  }
}

// Zero or normal, for which the GPU's adders agree with ours.
inline bool is_ordinary_float(u32 bits) { return bits << 1 == 0 || (bits << 1) - 0x0100'0000 < 0xFE00'0000; }

// atom.add on 32 bits. On global memory, either the launch has one host thread, or the sums are deferred.
template <Space space, bool floats>
[[gnu::flatten]] void add_atomically(Warp& warp, const Op& op) {
  const Mask active = warp.active;
  RegionAccess<space, Touch::atomic> transfer(warp, op, 4, active);
  if (!transfer.locate(&warp.operand(op, 0), op.offset)) return run_atomic(warp, op);
  transfer.announce();
  Region& target = target_of(*warp.block, *transfer.region, Touch::atomic);
  const bool deferred = &target != transfer.region;
  std::byte* const data = target.data;
  for (u32 part = 0; part < parts; ++part) {
    const Spilled places(transfer.offsets[part]);
    const Spilled amounts(vectors_of(warp.operand(op, 2))[part]);
    const Mask lanes = active >> part * width & part_lanes;
    if (!floats && deferred && lanes == part_lanes) {
      unrolled<width>([&](u32 lane) { *reinterpret_cast<u32*>(data + places[lane]) += amounts[lane]; });
      continue;
    }
    u32* const found = &warp.operand(op, 1)[std::size_t{part} * width];
    for (const u32 lane : Lanes(lanes)) {
      u32& word = *reinterpret_cast<u32*>(data + places[lane]);
      const u32 old = word;
      const u32 amount = amounts[lane];
      if (old == ~u32{0} && !deferred) [[unlikely]]
        transfer.announce_poison(Mask{1} << (part * width + lane));
      u32 sum = floats ? std::bit_cast<u32>(std::bit_cast<float>(old) + std::bit_cast<float>(amount))
                       : old + amount;
      if (floats && !(is_ordinary_float(old) && is_ordinary_float(amount) && is_ordinary_float(sum)))
          [[unlikely]]
        sum = atomic_result(op.info->form, target.space, old, amount, 0);
      word = sum;
      found[lane] = old;
      if (poison_bits(sum) != 0) [[unlikely]]
        mark_written(target, places[lane], 4);
    }
  }
  warp.polled |= op.info->is_result_used;
}

}  // namespace

}  // namespace warpgrade::cpu_device::simd
