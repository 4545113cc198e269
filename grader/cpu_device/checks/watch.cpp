#include "cpu_device/checks/watch.hpp"

#include <algorithm>

#include "cpu_device/checks/races.hpp"
#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u32 last_epoch = (1 << (32 - thread_bits - ownership::use_bits)) - 2;

void forget_reads(SharedRegion& region) {
  region.reads_begin.fill(~u32{0});
  region.reads_end.fill(0);
}

void watch_shared(const Access& access, SharedRegion& region) {
  if (region.watch == Watch::history) return;
  if (region.watch == Watch::writes && access.touch == Touch::read) {
    for (const u32 lane : Lanes(access.lanes)) {
      region.reads_begin[lane] = std::min(region.reads_begin[lane], access.offsets[lane]);
      region.reads_end[lane] = std::max(region.reads_end[lane], access.offsets[lane] + access.bytes);
    }
    return;
  }
  if (access.touch == Touch::async_write) region.pending_copies += std::popcount(access.lanes);
  claim_shared_cells(access, simd::claim);
}

// Whether a cell within the span of this epoch's reads was written in it.
bool reads_may_meet_writes(const Block& block, const SharedRegion& region) {
  u32 begin = ~u32{0};
  u32 end = 0;
  for (u32 lane = 0; lane < warp_size; ++lane) {
    begin = std::min(begin, region.reads_begin[lane]);
    end = std::max(end, region.reads_end[lane]);
  }
  if (end == 0) return false;
  const u32 shift = block.kernel.shared_cell_shift;
  const u32 first_valid = first_valid_word(block);
  u32 written = 0;
  for (u32 cell = begin >> shift, last = (end - 1) >> shift; cell <= last; ++cell)
    written |= region.owners[cell] >= first_valid ? 1 : 0;
  return written != 0;
}

void advance_epoch(Block& block) {
  if (++block.epoch < last_epoch) return;
  block.epoch = 1;
  for (SharedRegion& region : block.shared) {
    for (u32& cell : region.owners) cell = cell == ownership::in_flight ? cell : 0;
  }
}

}  // namespace

void watch(const Access& access) {
  if (access.region.space == Space::shared) watch_shared(access, static_cast<SharedRegion&>(access.region));
  if (access.region.space == Space::global) access.warp.block->worker.attempt.global_watch.watch(access);
}

void watch_more_closely(Block& block, const SharedRegion& region, Watch level) {
  block.worker.attempt.restart_with(&region - block.shared.data(), level);
}

void prepare_watch(SharedRegion& region, Watch level, u32 cell_shift) {
  region.watch = level;
  const std::size_t cells = (region.size >> cell_shift) + 1;
  if (level == Watch::history) {
    region.histories.resize(cells);
  } else {
    region.owners.resize(cells + warp_size);
  }
}

void begin_watch(Block& block) {
  block.global_histories.clear();
  advance_epoch(block);
  for (SharedRegion& region : block.shared) {
    if (std::exchange(region.pending_copies, 0) != 0) std::ranges::fill(region.owners, 0);
    forget_reads(region);
  }
}

void end_epoch(Block& block) {
  for (SharedRegion& region : block.shared) {
    if (region.watch != Watch::writes) continue;
    const bool written = std::exchange(region.stored, false) || region.pending_copies != 0;
    if (written && reads_may_meet_writes(block, region)) watch_more_closely(block, region, Watch::owners);
    forget_reads(region);
  }
  advance_epoch(block);
}

void complete_copy(const Access& access) {
  auto& region = static_cast<SharedRegion&>(access.region);
  if (region.watch == Watch::history) return complete_followed_copy(access);
  const Block& block = *access.warp.block;
  const u32 shift = block.kernel.shared_cell_shift;
  region.stored = true;
  region.pending_copies -= std::popcount(access.lanes);
  for (const u32 lane : Lanes(access.lanes)) {
    const u32 word = first_valid_word(block) | (access.warp.first_thread + lane) << ownership::use_bits |
                     ownership::written_by_one;
    std::fill_n(&region.owners[access.offsets[lane] >> shift], access.bytes >> shift, word);
  }
}

}  // namespace warpgrade::cpu_device
