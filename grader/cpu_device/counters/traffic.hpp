#pragma once

#include <array>
#include <memory>
#include <vector>

#include "cpu_device/counters/machine_code.hpp"
#include "cpu_device/counters/recent_sectors.hpp"
#include "cpu_device/counters/request_shape.hpp"
#include "cpu_device/counters/tally.hpp"
#include "cpu_device/exec/services.hpp"

namespace warpgrade::cpu_device {

// Counts the memory requests of the blocks that one worker runs.
class TrafficCounter {
 public:
  TrafficCounter(const Launch& launch, const DeviceMemory& memory, Tally& tally);

  void observe(u64 block, u32 warp, const Op& op, const Request& request);

 private:
  struct Site {
    u64 block = ~u64{0};
    Mask warps = 0;  // Those of `block` that have been here.
    BankUseMemo banks;
  };

  void count_fragment(const Op& op, const Request& request, Space space);
  void count(const Op& op, const Request& request, Space space);
  void count_local(const Op& op, const Request& request);
  void count_global(const Op& op, const Request& request);

  const DeviceMemory& memory_;
  Tally& tally_;
  std::vector<JoinedAccess> joined_;
  std::vector<Site> sites_;
  RecentSectors recent_;
  u64 block_ = ~u64{0};
  u32 warp_ = 0;
};

// Sees every memory request of a case that counts traffic, before its addresses are checked.
void observe_traffic(Warp& warp, const Op& op, const Request& request);

}  // namespace warpgrade::cpu_device
