#pragma once

#include <atomic>
#include <cstdint>

namespace warpgrade::cpu_device {

// What the device is doing, in memory that the judge can read while a call runs.
struct DeviceStatus {
  std::atomic<std::uint64_t>
      turns;  // Advances when it starts to wait and when it wakes, so it is odd in between.
  std::atomic<std::int64_t>
      service_nanoseconds;      // Processor time for calls, which no instruction budget bounds.
  std::atomic<float> progress;  // The share of the running launch's blocks that has started.
  std::atomic<bool> gave_up;    // A budget or a sample has ended the call.
};

}  // namespace warpgrade::cpu_device
