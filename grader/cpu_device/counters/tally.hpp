#pragma once

#include <vector>

#include "cpu_device/client/profile.hpp"
#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device {

// The raw counts of launches of one kernel. Sums, so the order of blocks does not matter.
struct Tally {
  struct SegmentCounts {
    u64 warps = 0;
    u64 threads = 0;
  };
  struct InstructionCounts {
    u64 skipped_threads = 0;  // By its guard.
    u64 shared_threads = 0;   // Whose generic address was a shared one,
    u64 local_threads = 0;    // or a local one.
  };

  std::vector<SegmentCounts> segments;
  std::vector<InstructionCounts> instructions;
  u64 blocks = 0;
  bool cut_short = false;

  // Empty unless traffic is counted.
  std::vector<Traffic> traffic;
  BlockSpread requests;
  BlockSpread stored_bytes;

  Tally& operator+=(const Tally& other);
  // Lets the traffic of that many blocks stand for all of them.
  void extrapolate_traffic_from(u64 counted_blocks);
};

// The space that an instruction counts under when its generic addresses have reached both.
constexpr Space leading_space(Space a, Space b) {
  return a == Space::none || (b != Space::none && b < a) ? b : a;
}

}  // namespace warpgrade::cpu_device
