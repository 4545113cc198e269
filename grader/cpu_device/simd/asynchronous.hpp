#pragma once

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/mbarrier.hpp"
#include "cpu_device/lanes/fours.hpp"
#include "cpu_device/simd/addresses.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// cp.async, where each lane copies all of its bytes or none.
template <u32 bytes>
[[gnu::flatten]] void copy_lanes(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Mask active = warp.active;
  Mask reading = active;
  if (instruction.arguments.size() == 4) {
    Mask whole = 0;
    Mask some = 0;
    for_each_part([&](u32 part) {
      const U sizes = vectors_of(warp.operand(op, 3))[part];
      whole |= lanes_at_least(sizes, splat(bytes)) << part * width;
      some |= nonzero_lanes(sizes) << part * width;
    });
    reading &= instruction.form.type().kind == Type::predicate ? ~some : whole;
    if ((some & ~whole & active) != 0) return run_async_copy(warp, op);
  }
  RegionAccess<Space::global, Touch::read> source(warp, op, bytes, reading);
  RegionAccess<Space::shared, Touch::async_write> target(warp, op, bytes, active);
  if ((reading != 0 && !source.locate(&warp.operand(op, 1), static_cast<s32>(instruction.offset[1]))) ||
      !target.locate(&warp.operand(op, 0), op.offset) || (target.interest & in_requests) != 0)
    return run_async_copy(warp, op);
  if (reading != 0) {
    source.announce(1);
    prefetch_next(warp, op.site, *source.region, warp.operand(op, 1), instruction.offset[1],
                  bytes == 16 ? 4 : 8);
  }
  target.announce();
  note_pending_copy(warp, target.access());

  Region& shared = *target.region;
  std::byte* const to = shared.data;
  Four all_ones{};
  for (u32 part = 0; part < parts; ++part) {
    const Spilled places(target.offsets[part]);
    const Spilled sources(reading != 0 ? source.offsets[part] : U{});
    for (const u32 lane : Lanes(active >> part * width & part_lanes)) {
      Four words{};
      if ((reading >> (part * width + lane) & 1) != 0)
        std::memcpy(&words, source.region->data + sources[lane], bytes);
      std::memcpy(to + places[lane], &words, bytes);
      all_ones |= reinterpret_cast<Four>(words == ~u32{0});
      if (shared.written == nullptr) continue;
      if (bytes >= 8) mark_aligned(shared, places[lane], bytes);
      if (bytes == 4) shared.written[places[lane] / 8] |= 0xF << places[lane] % 8;
    }
  }
  if ((all_ones[0] | all_ones[1] | all_ones[2] | all_ones[3]) != 0) source.announce_poison(all_lanes);
}

// A whole warp's arrival at one mbarrier, or its test of one phase.
template <bool arrives>
[[gnu::flatten]] void use_mbarrier(Warp& warp, const Op& op) {
  Row* const result = &warp.operand(op, 0);
  const Row& address = warp.operand(op, 1);
  const Row* const token = &warp.operand(op, 2);
  const bool by_parity = !arrives && op.info->form.has("parity");
  U mismatches = differences_from_first(address);
  // A token's low word holds only counts.
  if (!arrives) mismatches |= differences_from_first(token[by_parity ? 0 : 1]);
  Region* const region = region_at<Space::shared>(*warp.block, address[0] + op.offset, 0);
  if (warp.active != all_lanes || any_bits(mismatches) || region == nullptr) return run_mbarrier(warp, op);
  const u32 offset = address[0] + op.offset - region->base;
  RegionAccess<Space::shared, Touch::atomic> transfer(warp, op, sizeof(Mbarrier), all_lanes);
  if (offset % sizeof(Mbarrier) != 0 || u64{offset} + sizeof(Mbarrier) > region->size ||
      !transfer.accept(*region))
    return run_mbarrier(warp, op);
  for_each_part([&](u32 part) { transfer.offsets[part] = splat(offset); });
  std::byte* const place = transfer.region->data + offset;
  const auto old = load_unaligned<u64>(place);
  auto barrier = std::bit_cast<Mbarrier>(old);
  if (old == ~u64{0} || (arrives && barrier.pending < warp_size)) return run_mbarrier(warp, op);
  transfer.pattern = Pattern::uniform;
  transfer.announce();

  Block& block = *warp.block;

  if (arrives) {
    const bool completes = barrier.pending == warp_size;
    barrier.arrive(warp_size);
    std::memcpy(place, &barrier, sizeof barrier);
    if (transfer.region->written != nullptr) mark_aligned(*transfer.region, offset, sizeof barrier);
    for_each_part([&](u32 part) {
      vectors_of(result[0])[part] = static_cast<u32>(old) - part * width - lane_numbers();
      vectors_of(result[1])[part] = splat(old >> 32);
    });
    block.phase_completed |= completes;
    if (!completes) wait_for_other_warps(warp);
    return block.observers.announce(MbarrierArrival{execution_of(warp, op, all_lanes), place, completes});
  }
  const bool passed = barrier.has_completed(op.info->form, by_parity ? token[0][0] : u64{token[1][0]} << 32);
  for_each_part([&](u32 part) { vectors_of(result[0])[part] = splat(passed ? ~u32{0} : 0); });
  if (!passed) return wait_for_other_warps(warp);
  block.observers.announce(MbarrierPassed{execution_of(warp, op, all_lanes), place});
}

}  // namespace

}  // namespace warpgrade::cpu_device::simd
