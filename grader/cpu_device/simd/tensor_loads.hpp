#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/ir/tensor_plan.hpp"
#include "cpu_device/lanes/tiles.hpp"
#include "cpu_device/simd/addresses.hpp"

// ldmatrix, and wmma.load of up to 32 chunks. As in the general handlers, lane i reads chunk i.
namespace warpgrade::cpu_device::simd {
namespace {

// The warp acts as one here, as in the general handlers.
template <Space space>
[[gnu::always_inline]] inline void finish_chunks(Warp& warp, const Op& op,
                                                 const RegionAccess<space, Touch::read>& transfer,
                                                 U highest) {
  if (lanes_at_least(highest, ~U{}) != 0) transfer.announce_poison(all_lanes);
  warp.block->observers.announce(LanesSynchronised{execution_of(warp, op, all_lanes), true});
}

// Fills the results from `line_at(tile, line)`, and gives their largest words.
template <u32 count, class LineAt>
[[gnu::always_inline]] inline U fill_tiles(Warp& warp, const Op& op, LineAt line_at) {
  Vectors tiles[count];  // NOLINT(modernize-avoid-c-arrays)
  U highest{};
  unrolled<count * parts>([&](u32 at) {
    const u32 tile = at / parts;
    tiles[tile][at % parts] = joined_lines(at % parts, [&](u32 line) { return line_at(tile, line); });
    highest = larger(highest, tiles[tile][at % parts]);
  });

  if (op.info->tensor->piece_bytes == 2)
    unrolled<count>([&](u32 tile) { transpose<false>(tiles[tile], tiles[tile]); });

  Row* const rows = warp.rows;
  const Value* const end = op.info->results.data() + op.info->results.size();
  // wmma has each register of a half fragment twice.
  for (const Value* results = op.info->results.data(); results != end; results += count) {
    unrolled<count>([&](u32 tile) {
      U* result = vectors_of(rows[results[tile].row]);
      for_each_part([&](u32 part) { result[part] = tiles[tile][part]; });
    });
  }
  return highest;
}

template <u32 count>
[[gnu::flatten]] void load_small_matrices(Warp& warp, const Op& op) {
  constexpr Mask lanes = all_lanes >> (warp_size - count * tile_lines);
  const Row* addresses = &warp.rows[op.info->arguments[0].row];
  RegionAccess<Space::shared, Touch::read> transfer(warp, op, line_bytes, lanes);
  if (warp.active != all_lanes || !transfer.locate(addresses, op.offset) ||
      (transfer.interest & in_requests) != 0)
    return run_small_matrix_load(warp, op);
  transfer.announce();
  const Region* const region = transfer.region;
  const auto places = [&]<u32... part>(std::integer_sequence<u32, part...>) {
    return std::array{Spilled(transfer.offsets[part])...};
  }
  (std::make_integer_sequence<u32, parts>{});
  const auto line_at = [&](u32 tile, u32 line) {
    const u32 lane = tile * tile_lines + line;
    return region->data + places[lane / width][lane % width];
  };
  finish_chunks(warp, op, transfer, fill_tiles<count>(warp, op, line_at));
}

// For a fragment whose registers each lie together in memory. `place_of` finds a chunk.
template <class PlaceOf>
[[gnu::always_inline]] inline U fill_words(Warp& warp, const Op& op, const std::byte* data,
                                           PlaceOf place_of) {
  using Offsets [[gnu::vector_size(2 * width), gnu::aligned(2), gnu::may_alias]] = u16;
  const TensorPlan& plan = *op.info->tensor;
  const u32 words_each = plan.piece_bytes / 4;
  Vectors words[4];  // NOLINT(modernize-avoid-c-arrays)
  U highest{};
  for (u32 index = 0; index < plan.registers; ++index) {
    for_each_part([&](u32 part) {
      const U among_chunks = __builtin_convertvector(
          reinterpret_cast<const Offsets*>(plan.offsets.data())[index * parts + part], U);
      const U offsets = place_of(among_chunks / line_bytes) + among_chunks % line_bytes;
      const Wide found = words_each == 2 ? gather_wide(data, offsets) : Wide{gather_scattered(data, offsets)};
      words[index * words_each][part] = found.low;
      if (words_each == 2) words[index * 2 + 1][part] = found.high;
      highest = larger(highest, larger(found.low, found.high));
    });
  }

  u32 next = 0;
  for (const Value result : op.info->results) {
    for (u32 word = 0; word < words_each; ++word, next = (next + 1) & (plan.registers * words_each - 1))
      for_each_part([&](u32 part) { vectors_of(warp.rows[result.row + word])[part] = words[next][part]; });
  }
  return highest;
}

// `by_tiles` is for the usual fragment of 16 by 16 halves.
template <bool by_tiles>
[[gnu::flatten]] void load_fragment(Warp& warp, const Op& op) {
  const TensorPlan& plan = *op.info->tensor;
  const u32 lines = by_tiles ? 2 * tile_lines : plan.lines;
  const u32 across = by_tiles ? 2 : plan.chunks_per_line;
  Block& block = *warp.block;
  const Instruction& instruction = *op.info;
  const Value address = instruction.arguments[0];
  const Row& low = warp.rows[address.row];
  const Row& high = warp.rows[address.wide ? address.row + 1 : 0];
  U mismatches{};
  for_each_part(
      [&](u32 part) { mismatches |= (vectors_of(low)[part] ^ low[0]) | (vectors_of(high)[part] ^ high[0]); });

  const u32 first = low[0] + op.offset;
  const Space space =
      instruction.space == Space::generic ? address_map::space_of(high[0]) : instruction.space;
  Region* region = space == Space::shared ? region_at<Space::shared>(block, first, 0)
                                          : region_at<Space::global>(block, first, high[0]);
  if (warp.active != all_lanes || nonzero_lanes(mismatches) != 0 || region == nullptr ||
      region->data == nullptr || (space != Space::shared && space != Space::global))
    return run_fragment_load(warp, op);
  const u64 start = first - region->base;
  const s64 pitch = line_pitch_of(warp, instruction);
  if (pitch < 0 || (start | pitch) % line_bytes != 0 ||
      start + (lines - 1) * pitch + u64{across} * line_bytes > region->size)
    return run_fragment_load(warp, op);

  const u32 chunks = lines * across;
  const auto place_of = [&](U chunk) {
    return static_cast<u32>(start) + (chunk >> __builtin_ctz(across)) * static_cast<u32>(pitch) +
           (chunk & (across - 1)) * line_bytes;
  };
  RegionAccess<Space::generic, Touch::read> transfer(warp, op, line_bytes, all_lanes >> (warp_size - chunks));
  if (!transfer.accept(*region) || (transfer.interest & in_requests) != 0) return run_fragment_load(warp, op);
  for_each_part(
      [&](u32 part) { transfer.offsets[part] = place_of((part * width + lane_numbers()) & (chunks - 1)); });
  transfer.announce();
  if (space == Space::global) {
    const u64 ahead = reinterpret_cast<u64>(region->data) + start + s64{2} * stride_at(warp, op.site, first);
    for (u32 line = 0; line < lines; ++line)
      __builtin_prefetch(reinterpret_cast<const void*>(ahead + line * pitch), 0, 2);
  }
  const auto line_at = [&](u32 tile, u32 line) {
    const u64 chunk = plan.first_chunks[tile];
    return region->data + start + chunk / 2 * pitch + chunk % 2 * line_bytes + line * pitch;
  };
  finish_chunks(warp, op, transfer,
                by_tiles ? fill_tiles<4>(warp, op, line_at) : fill_words(warp, op, region->data, place_of));
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
