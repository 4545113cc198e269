#pragma once

#include <array>
#include <cstdlib>
#include <vector>

#include "cpu_device/hardware/request_shape.hpp"

namespace warpgrade::cpu_device {

// The L1 cache as one block would see it. Here its warps run one after another and on a GPU side by side, so
// each warp keeps its own time, by counting its loads.
class RecentSectors {
 public:
  struct Outcome {
    u32 new_sectors = 0;
    bool waits = false;  // For a new sector, or for one that another warp is fetching at the same time.
  };

  explicit RecentSectors(u32 warps) : warps_(warps), entries_(std::size_t{4} << line_bits) {}

  void begin_block() {
    ++block_;
    clocks_ = {};
  }

  Outcome load(u32 warp, const Sectors& sectors) {
    const s32 now = ++clocks_[warp];
    const auto lifetime = static_cast<s32>(capacity_in_sectors / (warps_ * sectors.count));
    Outcome outcome;
    for (u32 i = 0; i < sectors.count; ++i) {
      const u64 sector = sectors.numbers[i];
      Entry& entry = entry_for(sector);
      if (entry.sector != sector || entry.block != block_ || std::abs(now - entry.fetched_at) > lifetime) {
        entry = {sector, block_, now};
        ++outcome.new_sectors;
      }
      outcome.waits |= entry.fetched_at >= now;
    }
    return outcome;
  }

 private:
  static constexpr u32 capacity_in_sectors = 128 * 1024 / 32;
  static constexpr u32 line_bits =
      15;  // Far more than L1 holds, since the last warp comes long after the first.

  struct Entry {
    u64 sector;
    u32 block;
    s32 fetched_at;
  };

  // Rows of a matrix often meet in one place, so a few others are tried.
  Entry& entry_for(u64 sector) {
    constexpr u64 places = 4;
    const u64 line = sector / 4 * 0x9E3779B97F4A7C15 >> (64 - line_bits);
    for (u64 step = 0; step < places; ++step) {
      Entry& entry = entries_[(line ^ step) * 4 + sector % 4];
      if (entry.sector == sector || entry.block != block_) return entry;
    }
    return entries_[line * 4 + sector % 4];
  }

  u32 warps_;
  u32 block_ = 0;
  std::array<s32, warp_size> clocks_{};
  std::vector<Entry> entries_;
};

}  // namespace warpgrade::cpu_device
