#pragma once

#include <array>
#include <map>
#include <vector>

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

// Two accesses never race when both are above `plain` and one is `strong`.
// An `update` is half of `*p = f(*p)` on a global volatile: like plain data, it needs a fence to be passed
// on.
enum class Strength : u8 { plain, update, volatile_, strong };

// One thread's access to one cell of memory.
struct AccessRecord {
  u32 block = 0;  // As in BlockClocks; zero for no access.
  u32 time = 0;
  u32 instruction = 0;
  u16 thread : 15 = 0;
  u16 repeats_value : 1 = 0;  // A store of what another thread had stored just then.
  Touch touch = Touch::none;
  Strength strength = Strength::plain;
};

// The last write to a cell, and two other accesses that later ones must also follow.
struct ShadowCell {
  AccessRecord write;
  std::array<AccessRecord, 2> others;
};

// What the threads of a block know of each other. An access is known when its time is below the limit.
struct BlockClocks {
  u32 block = 0;  // Its index, plus one.
  u32 now = 0;    // Advances at each synchronisation.
  u32 barrier_limit = 0;
  std::vector<u32> warp_limits;
  std::vector<u32> warp_read_limits;  // For reads alone.
  std::vector<Row> lane_limits;       // For each thread, once a part of a warp has synchronised.
  // For each thread, nodes of HappensBefore: what it has acquired, and what its atomics will release.
  std::vector<u32> acquired;
  std::vector<u32> fenced;
  std::vector<u32>
      fenced_widely;           // The same for other blocks, to which a fence within the block says nothing.
  bool has_new_nodes = false;  // Since the last barrier.
  std::multimap<u32, u64> locks;  // In global memory: the thread that took each, and its address.

  void reset(u64 index, std::size_t warps) {
    block = static_cast<u32>(index % ~u32{0}) + 1;
    now = barrier_limit = 0;
    warp_limits.assign(warps, 0);
    warp_read_limits.assign(warps, 0);
    lane_limits.clear();
    acquired.assign(warps * warp_size, 0);
    fenced.assign(warps * warp_size, 0);
    fenced_widely.assign(warps * warp_size, 0);
    has_new_nodes = false;
    locks.clear();
  }
};

}  // namespace warpgrade::cpu_device
