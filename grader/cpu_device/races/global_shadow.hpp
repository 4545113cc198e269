#pragma once

#include <deque>

#include <mutex>

#include "cpu_device/races/footprint.hpp"
#include "cpu_device/races/ownership.hpp"
#include "cpu_device/races/packed_cells.hpp"
#include "cpu_device/races/shadow_cell.hpp"
#include "cpu_device/races/shadow_plan.hpp"

namespace warpgrade::cpu_device {

inline constexpr u32 shadow_page_bytes = 4096;

// What some bytes held before the launch wrote to them. Outputs mostly start with one value all over.
class Backup {
 public:
  Backup() = default;
  Backup(const void* live, std::size_t bytes);

  u8 operator[](std::size_t index) const { return bytes_.empty() ? filler_ : bytes_[index]; }
  void restore(void* live, std::size_t bytes) const;

 private:
  std::vector<u8> bytes_;
  u8 filler_ = 0;
};

// Everything is made on first use, so a launch pays for the pages that it touches.
struct ShadowPage {
  std::atomic_flag busy;
  PackedCells cells;  // Histories at ShadowLevel::history, and owner words below it.
  bool has_backups = false;
  std::array<Backup, 2> backups;  // Of the data, and of its written bits.
};

// The pages of one allocation, made in groups, so that a small launch on a large array stays cheap.
struct ShadowPages {
  ShadowPages(Allocation& shadowed, ShadowLevel level)
      : allocation(shadowed), level(level), groups_(shadowed.size / shadow_page_bytes / group_pages + 1) {}
  ShadowPages(const ShadowPages&) = delete;
  ShadowPages& operator=(const ShadowPages&) = delete;
  ~ShadowPages();

  // Safe from several threads.
  ShadowPage& page(u32 number);

  // Calls `visit(number, page)` for at least the pages that were touched.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const Group* group = groups_[index].load(std::memory_order_relaxed);
      for (u32 i = 0; group != nullptr && i < group_pages; ++i) visit(index * group_pages + i, (*group)[i]);
    }
  }

  Allocation& allocation;
  const ShadowLevel level;

 private:
  static constexpr u32 group_pages = 64;
  using Group = std::array<ShadowPage, group_pages>;
  std::vector<std::atomic<Group*>> groups_;
};

// The shadow memory of global memory, for one attempt at a launch. An allocation that is only read costs
// nothing.
class GlobalShadow {
 public:
  GlobalShadow(ShadowPlan& plan, AttemptContext& attempt);

  [[gnu::always_inline]] ShadowLevel level_of(const Region& region) const {
    return levels_[static_cast<const Allocation&>(region).slot()].load(std::memory_order_acquire);
  }
  [[gnu::always_inline]] bool has_written_part(const Region& region) const {
    return has_written_part_[static_cast<const Allocation&>(region).slot()];
  }
  void record(const Access& access);
  // For an allocation with a written part.
  void record_reads(const Region& region, u32 begin, u32 end);
  // At ShadowLevel::history.
  ShadowCell& cell_at(const Region& region, u32 offset);
  // Puts back what the attempt has overwritten.
  void undo();
  void note_in(Footprint& footprint) const;
  void share_between_threads() { threaded_ = true; }

 private:
  void start_shadowing(Allocation& allocation, ShadowLevel level);
  [[noreturn]] void raise_level(const Access& access);
  [[noreturn]] void record_all_parts(const Allocation& allocation);
  bool record_in_page(const Access& access, u32 number, Mask lanes);
  bool claim_cells(const Access& access, ShadowPage& page, Mask lanes) const;
  void open_cells(ShadowLevel level, ShadowPage& page) const;
  // Packs the pages that have been open for longest.
  void make_room_for(ShadowPage& opened, std::size_t bytes);

  ShadowPlan& plan_;
  AttemptContext& attempt_;
  // By the allocation's slot. Pages are set from ShadowLevel::owners on.
  std::array<std::atomic<ShadowLevel>, address_map::slot_count> levels_{};
  std::array<ShadowPages*, address_map::slot_count> pages_;
  const std::map<u64, AllocationPart> written_parts_;
  std::array<bool, address_map::slot_count> has_written_part_{};
  u32 cell_shift_;
  std::size_t most_open_bytes_;
  bool threaded_ = false;
  std::mutex mutex_;
  std::deque<ShadowPages> shadowed_;
  std::deque<std::pair<ShadowPage*, std::size_t>> open_pages_;
  std::size_t open_bytes_ = 0;
};

}  // namespace warpgrade::cpu_device
