#pragma once

#include <array>
#include <memory>
#include <vector>

#include "cpu_device/counters/launch_counters.hpp"
#include "cpu_device/counters/machine_code.hpp"
#include "cpu_device/counters/recent_sectors.hpp"
#include "cpu_device/events/observer_list.hpp"
#include "cpu_device/hardware/request_shape.hpp"

namespace warpgrade::cpu_device {

// Counts the memory requests of the blocks that one worker runs.
class TrafficCounter {
 public:
  TrafficCounter(const Launch& launch, const DeviceMemory& memory);

  void observe(u64 block, u32 warp, const Instruction& instruction, const Request& request);

  const std::vector<Traffic>& traffic() const { return traffic_; }

 private:
  struct Site {
    u64 block = ~u64{0};
    Mask warps = 0;  // Those of `block` that have been here.
    BankUseMemo banks;
    Row last_addresses{};  // Each warp's first.
    bool steps_by_word = false;
    bool is_new_warp = false;  // The warp of the current request has not been here before.
  };

  void count_unrolled(const Instruction& instruction, const Request& request);
  void count_fragment(const Instruction& instruction, const Request& request, Space space);
  void count(const Instruction& instruction, const Request& request, Space space);
  void note_example(const Instruction& instruction, const Request& request, Space space);
  void count_local(const Instruction& instruction, const Request& request);
  void count_global(const Instruction& instruction, const Request& request);

  const DeviceMemory& memory_;
  u32 block_width_;
  std::vector<Traffic> traffic_;
  std::vector<JoinedAccess> joined_;
  std::vector<bool> unrolled_;
  std::vector<Site> sites_;
  RecentSectors recent_;
  u64 block_ = ~u64{0};
  u32 warp_ = 0;
};

// Asks the state of a host thread to add what it has counted.
struct CountsWanted {
  LaunchCounters& counters;
};

// Shows the counter every request of the blocks that are chosen for it.
class TrafficObserver : public Observer {
 public:
  struct PerWorker {
    explicit PerWorker(PerAttempt& /*attempt*/) {}
    void on(const CountsWanted& wanted) const {
      if (counter) wanted.counters.traffic = counter->traffic();
    }
    std::unique_ptr<TrafficCounter> counter;  // Made at the first request.
  };

  TrafficObserver(PerWorker& worker, BlockContext& /*block*/) : worker_(worker) {}

  [[gnu::always_inline]] static u8 interest_in(const Execution& where, const Region& /*region*/,
                                               Touch /*touch*/) {
    return where.block.counts_traffic ? in_requests : in_nothing;
  }
  void on(const Requested& event);

 private:
  PerWorker& worker_;
};

}  // namespace warpgrade::cpu_device
