#include "cpu_device/checks/global_watch.hpp"

#include <cstring>

#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {
namespace {

// Held for microseconds at most, so it spins.
class PageLock {
 public:
  PageLock(WatchedPage& page, bool needed) : flag_(needed ? &page.busy : nullptr) {
    while (needed && flag_->test_and_set(std::memory_order_acquire)) {
      for (u32 tries = 0; flag_->test(std::memory_order_relaxed); ++tries) {
        if (tries > 1000) std::this_thread::yield();
      }
    }
  }
  PageLock(const PageLock&) = delete;
  PageLock& operator=(const PageLock&) = delete;
  ~PageLock() {
    if (flag_ != nullptr) flag_->clear(std::memory_order_release);
  }

 private:
  std::atomic_flag* flag_;
};

// Calls `copy(place in the allocation, place in the backup, bytes)` for the page's data and its written bits.
template <class Copy>
void for_each_part(Allocation& allocation, std::size_t page, WatchedPage::Backup& backup, Copy copy) {
  const std::size_t offset = page * watched_page_bytes;
  const std::size_t bytes = std::min<std::size_t>(watched_page_bytes, allocation.size - offset);
  copy(allocation.data + offset, backup.data.data(), bytes);
  if (allocation.written != nullptr)
    copy(allocation.written + offset / 8, backup.written.data(), (bytes + 7) / 8);
}

}  // namespace

WatchedPages::~WatchedPages() {
  for (std::atomic<Group*>& group : groups_) delete group.load(std::memory_order_relaxed);
}

WatchedPage& WatchedPages::page(u32 number) {
  std::atomic<Group*>& slot = groups_[number / group_pages];
  Group* group = slot.load(std::memory_order_acquire);
  if (group == nullptr) {
    auto fresh = std::make_unique<Group>();
    if (slot.compare_exchange_strong(group, fresh.get())) group = fresh.release();
  }
  return (*group)[number % group_pages];
}

GlobalWatch::GlobalWatch(DeviceMemory& memory, const std::map<Allocation*, Watch>& plan, u32 cell_shift,
                         bool enabled)
    : cell_shift_(cell_shift), most_open_bytes_((32 << 20) + memory.used() / 4) {
  for (Allocation* allocation : memory.live())
    allocation->watch.store(enabled ? Watch::untouched : Watch::writes, std::memory_order_relaxed);
  for (const auto& [allocation, level] : plan) start_watching(*allocation, level);
}

GlobalWatch::~GlobalWatch() {
  for (WatchedPages& watched : watched_) watched.allocation.pages = nullptr;
}

void GlobalWatch::start_watching(Allocation& allocation, Watch level) {
  allocation.pages = &watched_.emplace_back(allocation);
  allocation.watch = level;
}

void GlobalWatch::watch(const Access& access) {
  auto& allocation = static_cast<Allocation&>(access.region);
  Attempt& attempt = access.warp.block->worker.attempt;
  if (allocation.watch == Watch::untouched) {
    const std::scoped_lock lock(mutex_);
    if (allocation.watch == Watch::untouched && access.touch != Touch::read)
      start_watching(allocation, Watch::owners);
    if (allocation.watch == Watch::untouched) allocation.watch = Watch::writes;
  }
  if (allocation.watch == Watch::writes) {
    // What a kernel allocates itself has no identity from one attempt to the next.
    if (access.touch == Touch::read || attempt.heap.is_new(allocation)) return;
    attempt.restart_with(allocation, Watch::owners);
  }
  for (Mask rest = access.lanes; rest != 0;) {
    const u32 page = access.offsets[std::countr_zero(rest)] / watched_page_bytes;
    const Mask lanes =
        rest & simd::lanes_within(access.offsets, page * watched_page_bytes, watched_page_bytes);
    if (!watch_page(access, page, lanes)) {
      attempt.restart_with(allocation, allocation.watch == Watch::owners ? Watch::blocks : Watch::history);
    }
    rest &= ~lanes;
  }
}

void GlobalWatch::open_cells(const Allocation& allocation, WatchedPage& page) const {
  const u32 words_per_cell = allocation.watch == Watch::history ? sizeof(History) / sizeof(u32) : 1;
  page.cells.open({watched_page_bytes >> cell_shift_, words_per_cell});
}

void GlobalWatch::make_room_for(WatchedPage& opened, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  open_pages_.emplace_back(&opened, bytes);
  for (open_bytes_ += bytes; open_bytes_ > most_open_bytes_; lock.lock()) {
    const auto [oldest, its_bytes] = open_pages_.front();
    open_pages_.pop_front();
    open_bytes_ -= its_bytes;
    lock.unlock();
    const PageLock page_lock(*oldest, threaded_);
    oldest->cells.pack();
  }
}

bool GlobalWatch::watch_page(const Access& access, u32 number, Mask lanes) {
  auto& allocation = static_cast<Allocation&>(access.region);
  WatchedPage& page = allocation.pages->page(number);
  std::optional<PageLock> lock(std::in_place, page, threaded_);
  if (access.touch != Touch::read && !page.backup) {
    page.backup = std::make_unique_for_overwrite<WatchedPage::Backup>();
    for_each_part(allocation, number, *page.backup,
                  [](void* live, void* saved, std::size_t bytes) { std::memcpy(saved, live, bytes); });
  }
  if (allocation.watch == Watch::history) return true;
  const bool was_open = page.cells.is_open();
  if (!was_open) open_cells(allocation, page);
  const bool granted = claim_cells(access, page, lanes);
  const std::size_t bytes = page.cells.open_bytes();
  lock.reset();
  if (!was_open) make_room_for(page, bytes);
  return granted;
}

bool GlobalWatch::claim_cells(const Access& access, WatchedPage& page, Mask lanes) const {
  page.cells.count_uses(count_lanes(lanes) * (((access.bytes - 1) >> cell_shift_) + 1));
  // Numbers repeat after 2^29 threads, which hides a race only between two threads that far apart.
  const Block& block = *access.warp.block;
  const bool by_thread = access.region.watch == Watch::owners;
  const u64 owner =
      by_thread ? block.index * block.warps.size() * warp_size + access.warp.first_thread : block.index;
  // An atomic with the scope of a block is as good as a store to the other blocks.
  const Touch touch =
      access.touch == Touch::atomic && access.op.info->form.has("cta") ? Touch::write : access.touch;
  return simd::claim({reinterpret_cast<u32*>(page.cells.data()), access.offsets, watched_page_bytes - 1,
                      cell_shift_, access.bytes, lanes, touch, static_cast<u32>(owner % (1 << 29)) + 1,
                      1 << ownership::use_bits, by_thread});
}

// Only a launch on one thread keeps these, so there is no lock.
History& GlobalWatch::history_at(Allocation& allocation, u32 offset) {
  WatchedPage& page = allocation.pages->page(offset / watched_page_bytes);
  if (!page.cells.is_open()) {
    open_cells(allocation, page);
    make_room_for(page, page.cells.open_bytes());
  }
  page.cells.count_uses(1);
  return reinterpret_cast<History*>(page.cells.data())[offset % watched_page_bytes >> cell_shift_];
}

void GlobalWatch::note_in(Footprint& footprint) const {
  for (const WatchedPages& watched : watched_) footprint.add_watched(watched, cell_shift_);
}

void GlobalWatch::undo() {
  for (WatchedPages& watched : watched_) {
    watched.for_each([&](std::size_t number, const WatchedPage& page) {
      if (page.backup) for_each_part(watched.allocation, number, *page.backup, std::memcpy);
    });
  }
}

}  // namespace warpgrade::cpu_device
