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
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = __builtin_ctz(lanes);
    const u32 word = words[lane];
    if (bytes == 4) std::memcpy(data + offsets[lane], &word, 4);
    if (bytes == 2) std::memcpy(data + offsets[lane], &word, 2);
    if (bytes == 1) std::memcpy(data + offsets[lane], &word, 1);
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
      for (Mask rest = checks ? lanes & lanes_with_poison(value) : 0; rest != 0; rest &= rest - 1) {
        mark_written(*region, offsets[part][__builtin_ctz(rest)] + 4 * word, word_bytes);
      }
    }
  }
}

// Zero or normal, for which the GPU's adders agree with ours.
inline bool is_ordinary_float(u32 bits) { return bits << 1 == 0 || (bits << 1) - 0x0100'0000 < 0xFE00'0000; }

// atom.add on 32 bits. A kernel with atomics on global memory runs on one thread.
template <Space space, bool floats>
[[gnu::flatten]] void add_atomically(Warp& warp, const Op& op) {
  Vectors offsets;
  Region* region = locate<space>(warp, op, op.offset, 4, offsets);
  if (region == nullptr || warp.block->follows_order) return run_atomic(warp, op);
  const bool checks = warp.block->checks;
  if (checks) show_to_checks<space, Touch::atomic>(warp, op, *region, 4, warp.active, offsets);
  Row& found = warp.operand(op, 1);
  const Row& amounts = warp.operand(op, 2);
  const Mask active = warp.active;
  for (Mask rest = active; rest != 0; rest &= rest - 1) {
    const u32 lane = __builtin_ctz(rest);
    const u32 offset = offsets[lane / width][lane % width];
    u32& word = *reinterpret_cast<u32*>(region->data + offset);
    const u32 amount = amounts[lane];
    const u32 sum = floats ? std::bit_cast<u32>(std::bit_cast<float>(word) + std::bit_cast<float>(amount))
                           : word + amount;
    if (floats ? !is_ordinary_float(word) || !is_ordinary_float(amount) || !is_ordinary_float(sum)
               : word == ~u32{0}) {
      warp.active = rest;
      run_atomic(warp, op);
      break;
    }

    found[lane] = std::exchange(word, sum);
    if (checks && ((~sum - 0x0101'0101) & sum & 0x8080'8080) != 0) mark_written(*region, offset, 4);
  }
  warp.active = active;
  warp.polled |= op.info->is_result_used;
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
