#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/lanes/fours.hpp"
#include "cpu_device/simd/addresses.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

[[gnu::always_inline]] inline void mark_poison_bytes(Region& region, U offsets, U words, Mask lanes,
                                                     u32 bytes) {
  for (Mask rest = lanes & nonzero_lanes(poison_bits(words)); rest != 0; rest &= rest - 1)
    mark_written(region, permute(offsets, splat(__builtin_ctz(rest)))[0], bytes);
}

// Writes the low `bytes` of each of these lanes' words. Of two lanes with one offset, the higher wins.
[[gnu::always_inline]] inline void scatter(Region& region, U offsets, U words, Mask lanes, u32 bytes) {
  std::byte* const data = region.data;
  u8* const written = region.written;
  if (bytes == 4 && lanes == part_lanes && nonzero_lanes(offsets - offsets[0] - 4 * lane_numbers()) == 0) {
    std::memcpy(data + offsets[0], &words, sizeof words);
    // Marking all is cheaper than a branch that can't be predicted.
    if (written != nullptr && offsets[0] % 8 == 0) {
      std::memset(written + offsets[0] / 8, 0xFF, sizeof words / 8);
      return;
    }
  } else {
    const Spilled places(offsets);
    const Spilled values(words);
    for (const u32 lane : Lanes(lanes)) {
      const u32 word = values[lane];
      if (bytes == 4) std::memcpy(data + places[lane], &word, 4);
      if (bytes == 2) std::memcpy(data + places[lane], &word, 2);
      if (bytes == 1) std::memcpy(data + places[lane], &word, 1);
    }
  }
  if (written != nullptr) mark_poison_bytes(region, offsets, words, lanes, bytes);
}

// A `size` of 0 is that of the instruction, up to 8 bytes.
template <Space space, u32 size>
[[gnu::flatten]] void store_lanes(Warp& warp, const Op& op) {
  const u32 bytes = size != 0 ? size : op.bytes;
  const Mask active = warp.active;
  Transfer<space, Touch::write> transfer(warp, op, bytes, active);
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

// Zero or normal, for which the GPU's adders agree with ours.
inline bool is_ordinary_float(u32 bits) { return bits << 1 == 0 || (bits << 1) - 0x0100'0000 < 0xFE00'0000; }

// atom.add on 32 bits. On global memory, either the launch has one host thread, or the sums are deferred.
template <Space space, bool floats>
[[gnu::flatten]] void add_atomically(Warp& warp, const Op& op) {
  const Mask active = warp.active;
  Transfer<space, Touch::atomic> transfer(warp, op, 4, active);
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
