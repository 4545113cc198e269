#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "cpu_device/checks/footprint.hpp"
#include "cpu_device/checks/packed_cells.hpp"
#include "cpu_device/checks/watch.hpp"

namespace warpgrade::cpu_device {

inline constexpr u32 watched_page_bytes = 4096;

// Everything is made on first use, so a launch pays for the pages that it touches.
struct WatchedPage {
  struct Backup {
    std::array<std::byte, watched_page_bytes> data;
    std::array<u8, watched_page_bytes / 8> written;
  };
  std::atomic_flag busy;
  PackedCells cells;  // Histories at Watch::history, and owner words below it.
  std::unique_ptr<Backup> backup;
};

// The pages of one allocation, made in groups, so that a small launch on a large array stays cheap.
struct WatchedPages {
  explicit WatchedPages(Allocation& watched)
      : allocation(watched), groups_(watched.size / watched_page_bytes / group_pages + 1) {}
  WatchedPages(const WatchedPages&) = delete;
  WatchedPages& operator=(const WatchedPages&) = delete;
  ~WatchedPages();

  // Safe from several threads.
  WatchedPage& page(u32 number);

  // Calls `visit(number, page)` for at least the pages that were touched.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const Group* group = groups_[index].load(std::memory_order_relaxed);
      for (u32 i = 0; group != nullptr && i < group_pages; ++i) visit(index * group_pages + i, (*group)[i]);
    }
  }

  Allocation& allocation;

 private:
  static constexpr u32 group_pages = 64;
  using Group = std::array<WatchedPage, group_pages>;
  std::vector<std::atomic<Group*>> groups_;
};

// Watches global memory for one attempt at a launch. An allocation that is only read costs nothing.
class GlobalWatch {
 public:
  GlobalWatch(DeviceMemory& memory, const std::map<Allocation*, Watch>& plan, u32 cell_shift, bool enabled);
  GlobalWatch(const GlobalWatch&) = delete;
  GlobalWatch& operator=(const GlobalWatch&) = delete;
  ~GlobalWatch();

  void watch(const Access& access);
  History& history_at(Allocation& allocation, u32 offset);
  // Puts back what the attempt has overwritten.
  void undo();
  void note_in(Footprint& footprint) const;
  void share_between_threads() { threaded_ = true; }

 private:
  void start_watching(Allocation& allocation, Watch level);
  bool watch_page(const Access& access, u32 number, Mask lanes);
  bool claim_cells(const Access& access, WatchedPage& page, Mask lanes) const;
  void open_cells(const Allocation& allocation, WatchedPage& page) const;
  // Packs the pages that have been open for longest.
  void make_room_for(WatchedPage& opened, std::size_t bytes);

  u32 cell_shift_;
  std::size_t most_open_bytes_;
  bool threaded_ = false;
  std::mutex mutex_;
  std::deque<WatchedPages> watched_;
  std::deque<std::pair<WatchedPage*, std::size_t>> open_pages_;
  std::size_t open_bytes_ = 0;
};

}  // namespace warpgrade::cpu_device
