#pragma once

#include <vector>

#include "cpu_device/checks/block_histories.hpp"
#include "cpu_device/exec/launch.hpp"
#include "cpu_device/exec/warp.hpp"

namespace warpgrade::cpu_device {

class Worker;

// A block's copy of one shared variable.
struct SharedRegion : Region {
  // Since the last barrier. Each lane of the rows bounds some of the reads; together they bound all.
  Row reads_begin;
  Row reads_end;
  bool stored = false;
  u32 pending_copies = 0;

  std::vector<u32> owners;
  std::vector<History> histories;
};

// What the first of a group of loads found out for the rest. A group lies within one segment.
struct LoadGroup {
  enum Shape : u8 { unknown, scattered, neighbours };
  Row offsets;  // From `data`; for neighbours, in words from each vector's window.
  std::array<const std::byte*, 8> windows{};
  const std::byte* data = nullptr;
  Shape shape = unknown;
};

// The allocation that a load read last, which it will most likely read again.
struct RecentRegion {
  const std::byte* data = nullptr;
  u32 upper = 0;  // The halves of its address.
  u32 base = 0;
  u32 words = 0;
};

struct Barrier {
  struct Waiter {
    Warp* warp;
    Path path;
  };
  std::vector<Waiter> waiters;
  std::array<Mask, 32> lanes{};  // That have arrived, for each warp.
  u32 arrived = 0;
  u32 expected = 0;  // Zero for the whole block.
  u32 true_votes = 0;
  u32 knowledge = 0;

  void count(const Warp& warp, Mask arriving) {
    arrived += count_lanes(arriving);
    lanes[warp.first_thread / warp_size] |= arriving;
  }
};

// The state of a running block. A worker reuses it for block after block.
class Block {
 public:
  explicit Block(Worker& owner);

  void start(u64 position, u64 linear_index);
  // False when it seems to wait for another block; run it again later.
  bool run();

  void arrive(Warp& warp, Path path, const Segment& segment);
  void leave(Warp& warp, Mask lanes);

  Worker& worker;
  const Kernel& kernel;
  DeviceMemory& memory;
  const bool checks;
  const bool follows_order;  // Some region is watched with full histories, which need `clock`.

  u64 ordinal = 0;  // Its position in the order of execution.
  u64 index = 0;
  bool counts_traffic = false;
  u64 instructions = 0;  // In its finished turns.
  std::vector<Warp> warps;
  std::vector<SharedRegion> shared;
  const u32 shared_count;
  Region local;  // `size` is one thread's; their frames lie `local_stride` apart.
  u32 local_stride = 0;
  u32 epoch = 0;  // Advances at each barrier of the whole block.
  u64 slept = 0;
  BlockClock clock;
  BlockHistories global_histories;  // For Watch::blocks.
  std::array<LoadGroup, load_group_slots> load_groups;
  std::array<RecentRegion, 128> recent_regions;  // By instruction.

 private:
  void lay_out_memory();
  void fill_fixed_rows(Warp& warp) const;
  void fill_special_row(Warp& warp, const Kernel::SpecialRow& special) const;
  void arrive_by_instruction(Warp& warp, Path path);
  bool is_complete(const Barrier& barrier) const;
  void release(Barrier& barrier);
  void break_deadlock();

  std::vector<Row> rows_;
  std::vector<Row> bytes_;
  std::vector<u8> written_;
  std::array<Barrier, 16> barriers_;
  u32 live_threads_ = 0;
};

// Runs a warp until all of its lanes wait or have left.
void run_warp(Warp& warp);
// Lets lanes go on that wait at a warp-wide instruction for lanes that will never come.
void force_convergence(Warp& warp);

void call_function(Warp& warp, Path path);
void return_from_function(Warp& warp, Path path);

Dim3 coordinates_of(u64 linear, const Dim3& extent);

}  // namespace warpgrade::cpu_device
