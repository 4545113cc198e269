#include "cpu_device/races/global_shadow.hpp"

#include <cstring>
#include <thread>

#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

// After this many, the holder has probably lost its core.
constexpr u32 spins_before_yield = 1000;
// Shadow pages stay unpacked up to this size plus a share of the program's memory, so small launches pack
// none.
constexpr std::size_t least_open_bytes = 32 << 20;
constexpr std::size_t memory_per_open_byte = 4;

// Held for microseconds at most, so it spins.
class PageLock {
 public:
  PageLock(ShadowPage& page, bool needed) : flag_(needed ? &page.busy : nullptr) {
    while (needed && flag_->test_and_set(std::memory_order_acquire)) {
      for (u32 tries = 0; flag_->test(std::memory_order_relaxed); ++tries) {
        if (tries > spins_before_yield) std::this_thread::yield();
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

// Calls `visit(which backup, place in the allocation, bytes)` for the page's data and its written bits.
template <class Visit>
void for_each_part(Allocation& allocation, std::size_t page, Visit visit) {
  const std::size_t offset = page * shadow_page_bytes;
  const std::size_t bytes = std::min<std::size_t>(shadow_page_bytes, allocation.size - offset);
  visit(0, allocation.data + offset, bytes);
  if (allocation.written != nullptr) visit(1, allocation.written + offset / 8, (bytes + 7) / 8);
}

AllocationPart part_around(const Launch& launch, const Allocation& allocation, u32 offset) {
  AllocationPart part{0, allocation.size};
  for (std::size_t at = 0; at + sizeof(u64) <= launch.parameters.size(); at += sizeof(u64)) {
    u64 pointer = 0;
    std::memcpy(&pointer, &launch.parameters[at], sizeof pointer);
    const u64 start = pointer - allocation.address;
    if (start <= offset) part.begin = std::max(part.begin, static_cast<u32>(start));
    if (start > offset && start < part.end) part.end = static_cast<u32>(start);
  }
  return part;
}

}  // namespace

Backup::Backup(const void* live, std::size_t bytes) {
  const auto* first = static_cast<const u8*>(live);
  filler_ = *first;
  if (std::memcmp(first, first + 1, bytes - 1) != 0) bytes_.assign(first, first + bytes);
}

void Backup::restore(void* live, std::size_t bytes) const {
  bytes_.empty() ? std::memset(live, filler_, bytes) : std::memcpy(live, bytes_.data(), bytes);
}

ShadowPages::~ShadowPages() {
  for (std::atomic<Group*>& group : groups_) delete group.load(std::memory_order_relaxed);
}

ShadowPage& ShadowPages::page(u32 number) {
  std::atomic<Group*>& slot = groups_[number / group_pages];
  Group* group = slot.load(std::memory_order_acquire);
  if (group == nullptr) {
    auto fresh = std::make_unique<Group>();
    if (slot.compare_exchange_strong(group, fresh.get())) group = fresh.release();
  }
  return (*group)[number % group_pages];
}

GlobalShadow::GlobalShadow(ShadowPlan& plan, AttemptContext& attempt)
    : plan_(plan),
      attempt_(attempt),
      written_parts_(plan.levels().written_parts),
      cell_shift_(plan.global_cell_shift),
      most_open_bytes_(least_open_bytes + attempt.environment.memory.used() / memory_per_open_byte) {
  const auto start = [&](u64 address, ShadowLevel level) {
    Allocation* allocation = attempt.environment.memory.find(address);
    if (allocation != nullptr && !allocation->freed && level_of(*allocation) == ShadowLevel::untouched)
      start_shadowing(*allocation, level);
  };
  for (const auto& [address, level] : plan.levels().global) start(address, level);
  for (const auto& [address, part] : written_parts_)
    has_written_part_[attempt.environment.memory.find(address)->slot()] = true;
  for (const u64 address : attempt.environment.shared_with_streams) start(address, ShadowLevel::owners);
}

void GlobalShadow::start_shadowing(Allocation& allocation, ShadowLevel level) {
  if (level >= ShadowLevel::owners) pages_[allocation.slot()] = &shadowed_.emplace_back(allocation, level);
  levels_[allocation.slot()] = level;
}

void GlobalShadow::record(const Access& access) {
  auto& allocation = static_cast<Allocation&>(access.region);
  // What a kernel allocates itself has no identity from one attempt to the next.
  if (allocation.provisional) return;
  const ShadowLevel least = access.touch == Touch::read                             ? ShadowLevel::writes
                            : access.touch == Touch::atomic && attempt_.defers_sums ? ShadowLevel::sums
                                                                                    : ShadowLevel::owners;
  if (level_of(allocation) == ShadowLevel::untouched) {
    const std::scoped_lock lock(mutex_);
    if (level_of(allocation) == ShadowLevel::untouched) start_shadowing(allocation, least);
  }
  const ShadowLevel level = level_of(allocation);
  if ((level == ShadowLevel::sums) != (least == ShadowLevel::sums)) attempt_.restart_in_order();
  if (level < least) raise_level(access);
  if (level < ShadowLevel::owners) return;
  if (access.touch != Touch::read && has_written_part(allocation)) {
    const auto [begin, end] = written_parts_.at(allocation.address);
    for (const u32 lane : Lanes(access.lanes)) {
      if (access.offsets[lane] < begin || u64{access.offsets[lane]} + access.bytes > end)
        record_all_parts(allocation);
    }
  }
  for (Mask rest = access.lanes; rest != 0;) {
    const u32 page = access.offsets[std::countr_zero(rest)] / shadow_page_bytes;
    const Mask lanes =
        rest & on_rows.lanes_within(access.offsets, page * shadow_page_bytes, shadow_page_bytes);
    if (!record_in_page(access, page, lanes)) raise_level(access);
    rest &= ~lanes;
  }
}

void GlobalShadow::record_reads(const Region& region, u32 begin, u32 end) {
  const auto& allocation = static_cast<const Allocation&>(region);
  const AllocationPart& written = written_parts_.at(allocation.address);
  if (begin < written.end && written.begin < end) record_all_parts(allocation);
}

void GlobalShadow::raise_level(const Access& access) {
  const auto& allocation = static_cast<const Allocation&>(access.region);
  const ShadowLevel level = level_of(allocation);
  // Fences are for handing data to other blocks, and that may show only in the last one.
  const Kernel& kernel = *attempt_.launch.kernel;
  const ShadowLevel next = level == ShadowLevel::writes ? ShadowLevel::owners
                           : level == ShadowLevel::owners && !(kernel.has_fence && kernel.order_matters)
                               ? ShadowLevel::blocks
                               : ShadowLevel::history;
  const AllocationPart part =
      part_around(attempt_.launch, allocation, access.offsets[std::countr_zero(access.lanes)]);
  // A footprint needs every read.
  const bool spares_reads = next == ShadowLevel::owners && part.end - part.begin < allocation.size &&
                            attempt_.environment.footprint == nullptr;
  plan_.restart(attempt_, [&](ShadowLevels& levels) {
    levels.global[allocation.address] = next;
    levels.written_parts.erase(allocation.address);
    if (spares_reads) levels.written_parts[allocation.address] = part;
  });
}

void GlobalShadow::record_all_parts(const Allocation& allocation) {
  plan_.restart(attempt_, [&](ShadowLevels& levels) { levels.written_parts.erase(allocation.address); });
}

void GlobalShadow::open_cells(ShadowLevel level, ShadowPage& page) const {
  const u32 words_per_cell = level == ShadowLevel::history ? sizeof(ShadowCell) / sizeof(u32) : 1;
  page.cells.open({shadow_page_bytes >> cell_shift_, words_per_cell});
}

void GlobalShadow::make_room_for(ShadowPage& opened, std::size_t bytes) {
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

bool GlobalShadow::record_in_page(const Access& access, u32 number, Mask lanes) {
  auto& allocation = static_cast<Allocation&>(access.region);
  ShadowPage& page = pages_[allocation.slot()]->page(number);
  std::optional<PageLock> lock(std::in_place, page, threaded_);
  if (access.touch != Touch::read && !std::exchange(page.has_backups, true)) {
    for_each_part(allocation, number, [&](u32 which, void* live, std::size_t bytes) {
      page.backups[which] = {live, bytes};
    });
  }
  if (level_of(allocation) == ShadowLevel::history) return true;
  const bool was_open = page.cells.is_open();
  if (!was_open) open_cells(level_of(allocation), page);
  const bool granted = claim_cells(access, page, lanes);
  const std::size_t bytes = page.cells.open_bytes();
  lock.reset();
  if (!was_open) make_room_for(page, bytes);
  return granted;
}

bool GlobalShadow::claim_cells(const Access& access, ShadowPage& page, Mask lanes) const {
  page.cells.count_uses(count_lanes(lanes) * (((access.bytes - 1) >> cell_shift_) + 1));
  // Numbers repeat after 2^29 threads, which hides a race only between two threads that far apart.
  const BlockContext& block = access.block;
  const bool by_thread = level_of(access.region) == ShadowLevel::owners;
  const u64 owner =
      by_thread ? block.index * block.launch.warps() * warp_size + access.first_thread : block.index;
  // An atomic with the scope of a block is as good as a store to the other blocks.
  const Touch touch =
      access.touch == Touch::atomic && access.instruction.form.has("cta") ? Touch::write : access.touch;
  return ownership::claims_for(chosen_instruction_set)
      .claim({reinterpret_cast<u32*>(page.cells.data()), access.offsets, shadow_page_bytes - 1, cell_shift_,
              access.bytes, lanes, touch, static_cast<u32>(owner % (1 << 29)) + 1, 1 << ownership::use_bits,
              by_thread, access.pattern == Pattern::consecutive && lanes == all_lanes});
}

// Only a launch on one thread keeps these, so there is no lock.
ShadowCell& GlobalShadow::cell_at(const Region& region, u32 offset) {
  const auto& allocation = static_cast<const Allocation&>(region);
  ShadowPage& page = pages_[allocation.slot()]->page(offset / shadow_page_bytes);
  if (!page.cells.is_open()) {
    open_cells(level_of(allocation), page);
    make_room_for(page, page.cells.open_bytes());
  }
  page.cells.count_uses(1);
  return reinterpret_cast<ShadowCell*>(page.cells.data())[offset % shadow_page_bytes >> cell_shift_];
}

void GlobalShadow::note_in(Footprint& footprint) const {
  for (const ShadowPages& shadowed : shadowed_) footprint.add_shadowed(shadowed, cell_shift_);
}

void GlobalShadow::undo() {
  for (ShadowPages& shadowed : shadowed_) {
    shadowed.for_each([&](std::size_t number, const ShadowPage& page) {
      if (!page.has_backups) return;
      for_each_part(shadowed.allocation, number, [&](u32 which, void* live, std::size_t bytes) {
        page.backups[which].restore(live, bytes);
      });
    });
  }
}

}  // namespace warpgrade::cpu_device
