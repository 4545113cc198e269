#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "cpu_device/checks/footprint.hpp"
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
  std::vector<u32> owners;
  std::vector<History> histories;
  std::unique_ptr<Backup> backup;
};

struct WatchedPages {
  Allocation& allocation;
  std::vector<WatchedPage> pages;
};

// Watches global memory for one attempt at a launch. An allocation that is only read costs nothing.
class GlobalWatch {
 public:
  GlobalWatch(DeviceMemory& memory, const std::map<Allocation*, Watch>& plan, u32 cell_shift, bool enabled);
  GlobalWatch(const GlobalWatch&) = delete;
  GlobalWatch& operator=(const GlobalWatch&) = delete;
  ~GlobalWatch();

  void watch(const Access& access);
  History& history_at(Allocation& allocation, u32 offset) const;
  // Puts back what the attempt has overwritten.
  void undo();
  void note_in(Footprint& footprint) const;
  void share_between_threads() { threaded_ = true; }

 private:
  void start_watching(Allocation& allocation, Watch level);
  bool watch_page(const Access& access, u32 number, Mask lanes) const;

  u32 cell_shift_;
  bool threaded_ = false;
  std::mutex mutex_;
  std::deque<WatchedPages> watched_;
};

}  // namespace warpgrade::cpu_device
