#pragma once

#include <map>

#include "cpu_device/model/accesses.hpp"
#include "cpu_device/model/occupancy.hpp"

// The counters say what a lone block would fetch into L1. What blocks share through L1 and L2 follows from
// the part of each buffer that a block touches, and from the order in which blocks start.
namespace warpgrade::model {

bool bypasses_l1(const InstructionProfile& instruction);
std::uint64_t sectors_past_l1(const InstructionProfile& instruction);

// Of the sectors that a lone block would move between a buffer and L1.
struct BufferReuse {
  double l2_share = 1;    // Those that no neighbour on the multiprocessor has fetched already.
  double dram_share = 1;  // Those that go to or from device memory.
  double cold_share = 1;  // Those that have to wait for it.
  double atomic_span_bytes = 0;
};

// The bytes of each buffer that L2 holds.
using L2Contents = std::map<std::uint32_t, double>;

// By buffer, for a launch that finds these contents.
std::map<std::uint32_t, BufferReuse> reuse_of_buffers(const Gpu& gpu, const LaunchProfile& launch,
                                                      const Occupancy& occupancy, const L2Contents& contents);
L2Contents contents_after(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                          L2Contents contents);

}  // namespace warpgrade::model
