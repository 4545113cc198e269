#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/simd/addresses.hpp"
#include "cpu_device/simd/fours.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// Writes the low `bytes` of each of these lanes' words. Of two lanes with one offset, the higher wins.
[[gnu::always_inline]] inline void scatter(std::byte* data, U offsets, U words, Mask lanes, u32 bytes) {
  if (bytes == 4 && lanes == part_lanes && nonzero_lanes(offsets - offsets[0] - 4 * lane_numbers()) == 0) {
    std::memcpy(data + offsets[0], &words, sizeof words);
    return;
  }
  const Spilled places(offsets);
  const Spilled values(words);
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = __builtin_ctz(lanes);
    const u32 word = values[lane];
    if (bytes == 4) std::memcpy(data + places[lane], &word, 4);
    if (bytes == 2) std::memcpy(data + places[lane], &word, 2);
    if (bytes == 1) std::memcpy(data + places[lane], &word, 1);
  }
}

template <Space space, bool one_word>
[[gnu::flatten]] void store_anywhere(Warp& warp, const Op& op) {
  const u32 bytes = one_word ? 4 : op.bytes;
  Vectors offsets;
  Region* region = locate<space>(warp, op, op.offset, bytes, offsets);
  const bool checks = warp.block->checks;
  if (region == nullptr ||
      (space != Space::local && checks &&
       !show_to_checks<space, Touch::write>(warp, op, *region, bytes, warp.active, offsets))) {
    return run_store(warp, op);
  }
  for (u32 part = 0; bytes == 16 && part < parts; ++part) {
    FourVectors words;
    unrolled<4>([&](u32 word) { words[word] = vectors_of(warp.operand(op, 1 + word))[part]; });
    scatter_fours(region->data, offsets[part], words, warp.active >> part * width & part_lanes);
  }
  const u32 word_bytes = bytes < 4 ? bytes : 4;
  for (u32 word = 0; word < (bytes + 3) / 4; ++word) {
    for (u32 part = 0; part < parts; ++part) {
      const U value = vectors_of(warp.operand(op, 1 + word))[part];
      const Mask lanes = warp.active >> part * width & part_lanes;
      if (bytes != 16) scatter(region->data + 4 * word, offsets[part], value, lanes, word_bytes);
      for (Mask rest = checks ? lanes & nonzero_lanes(poison_bits(value)) : 0; rest != 0; rest &= rest - 1) {
        mark_written(*region, permute(offsets[part], splat(__builtin_ctz(rest)))[0] + 4 * word, word_bytes);
      }
    }
  }
}

// Zero or normal, for which the GPU's adders agree with ours.
inline bool is_ordinary_float(u32 bits) { return bits << 1 == 0 || (bits << 1) - 0x0100'0000 < 0xFE00'0000; }

// Stops at a lane that needs the general handler, and gives the lanes from there on.
template <bool floats>
[[gnu::always_inline]] inline Mask add_lanes(Region& region, const Spilled& places, U operands, Mask lanes,
                                             u32* found) {
  const Spilled amounts(operands);
  std::byte* const data = region.data;
#pragma GCC unroll 16
  for (u32 lane = 0; lane < width; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    u32& word = *reinterpret_cast<u32*>(data + places[lane]);
    const u32 old = word;
    const u32 amount = amounts[lane];
    const u32 sum =
        floats ? std::bit_cast<u32>(std::bit_cast<float>(old) + std::bit_cast<float>(amount)) : old + amount;
    if (floats ? !is_ordinary_float(old) || !is_ordinary_float(amount) || !is_ordinary_float(sum)
               : old == ~u32{0})
      return lanes >> lane << lane;
    word = sum;
    found[lane] = old;
    if (poison_bits(sum) != 0) [[unlikely]]
      mark_written(region, places[lane], 4);
  }
  return 0;
}

// atom.add on 32 bits. A kernel with atomics on global memory runs on one thread.
template <Space space, bool floats>
[[gnu::flatten]] void add_atomically(Warp& warp, const Op& op) {
  Vectors offsets;
  Region* region = locate<space>(warp, op, op.offset, 4, offsets);
  if (region == nullptr || warp.block->follows_order) return run_atomic(warp, op);
  const bool checks = warp.block->checks;
  if (checks) show_to_checks<space, Touch::atomic>(warp, op, *region, 4, warp.active, offsets);
  const Mask active = warp.active;
  for (u32 part = 0; part < parts; ++part) {
    const Spilled places(offsets[part]);
    const Mask lanes = active >> part * width & part_lanes;
    u32* found = &warp.operand(op, 1)[std::size_t{part} * width];
    const Mask left = add_lanes<floats>(*region, places, vectors_of(warp.operand(op, 2))[part], lanes, found);
    if (left == 0) continue;
    warp.active = active & all_lanes << (part * width + __builtin_ctz(left));
    run_atomic(warp, op);
    warp.active = active;
    return;
  }
  warp.polled |= op.info->is_result_used;
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
