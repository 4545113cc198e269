// Counts what a launch does: executions, memory traffic as the machine code would cause it, and useful work.
// Rules and the model are judged on these counts, so none may depend on the host.
// May use: client, events, hardware, ir, isa.
#pragma once

#include <algorithm>
#include <vector>

#include "cpu_device/client/profile.hpp"
#include "cpu_device/ir/lanes.hpp"

namespace warpgrade::cpu_device {

// The raw counts of launches of one kernel. Sums, so the order of blocks does not matter.
struct LaunchCounters {
  struct BasicBlockCounts {
    u64 warps = 0;
    u64 threads = 0;
    u64 warps_with_traffic = 0;  // Those in blocks whose traffic was counted.
  };
  struct InstructionCounts {
    u64 skipped_threads = 0;  // By its guard.
    u64 shared_threads = 0;   // Whose generic address was a shared one,
    u64 local_threads = 0;    // or a local one.
  };

  std::vector<BasicBlockCounts> basic_blocks;
  std::vector<InstructionCounts> instructions;
  u64 blocks = 0;
  bool cut_short = false;

  // The instructions that single blocks took.
  u64 lightest_block = ~u64{0};
  u64 heaviest_block = 0;
  u64 all_blocks = 0;

  std::vector<Traffic> traffic;  // Empty unless it is counted.

  void note_block(u64 taken) {
    lightest_block = std::min(lightest_block, taken);
    heaviest_block = std::max(heaviest_block, taken);
    all_blocks += taken;
  }
  LaunchCounters& operator+=(const LaunchCounters& other);
};

// The space that an instruction counts under when its generic addresses have reached both.
constexpr Space leading_space(Space a, Space b) {
  return a == Space::none || (b != Space::none && b < a) ? b : a;
}

}  // namespace warpgrade::cpu_device
