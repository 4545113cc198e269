#pragma once

#include <map>
#include <mutex>

#include "cpu_device/events/events.hpp"

namespace warpgrade::cpu_device {

// How closely a launch follows the accesses to a region. Each level is left, and the launch run again,
// only when it can't rule out a race.
enum class ShadowLevel : u8 {
  untouched,
  sums,     // Global memory: it gets deferred atomic additions, and nothing else.
  writes,   // Reads are not recorded one by one.
  owners,   // Each cell knows the one thread that used it.
  blocks,   // Global memory: each cell knows the one block that used it, and that block keeps its history.
  history,  // Each cell knows its accesses, and is held to happens-before.
};

constexpr bool keeps_histories(ShadowLevel level) { return level >= ShadowLevel::blocks; }

// The bytes of an allocation from one of a launch's pointers up to the next.
struct AllocationPart {
  u32 begin = 0;
  u32 end = 0;
};

// The regions that need more than the cheapest level.
struct ShadowLevels {
  std::map<u64, ShadowLevel> global;  // By the allocation's address.
  // Of those at ShadowLevel::owners, some hold inputs and output side by side. While only this part is
  // written, reads of the others need no record.
  std::map<u64, AllocationPart> written_parts;
  std::vector<ShadowLevel> shared;
  bool mbarriers_end_epochs = true;
};

// What attempts have shown about one kernel. A launch in the shape of the one before starts from the levels
// at which that one ended. They follow the parameters, since buffers often change roles between launches.
class ShadowPlan {
 public:
  explicit ShadowPlan(const Kernel& kernel);

  void on(const LaunchBegins& event);

  // Changes the levels for the next attempt. Safe from several threads.
  template <class Change>
  [[noreturn]] void restart(AttemptContext& attempt, Change change) {
    {
      const std::scoped_lock lock(mutex_);
      change(levels_);
    }
    attempt.restart();
  }
  const ShadowLevels& levels() const { return levels_; }

  // A cell of shadow memory stands for 2^shift bytes: the smallest store, of which every other is a multiple.
  u32 global_cell_shift = 4;
  u32 shared_cell_shift = 4;

 private:
  std::mutex mutex_;
  ShadowLevels levels_;
  std::tuple<Dim3, Dim3, u32> shape_{};
  std::vector<u64>
      arguments_;  // For each 8 bytes of the parameters, the allocation that they point to, or zero.
};

}  // namespace warpgrade::cpu_device
