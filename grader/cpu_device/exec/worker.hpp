#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu_device/exec/block.hpp"
#include "cpu_device/exec/deferred_sums.hpp"

namespace warpgrade::cpu_device {

class Attempt;

// Runs blocks on one host thread, and keeps what they count, find and print.
class Worker {
 public:
  Worker(Attempt& owner, bool leads);

  // Gives the instructions that these blocks took.
  u64 run_chunk(u64 begin, u64 end);

  // False when check_budget is due.
  [[gnu::always_inline]] bool count(Path path, const BasicBlock& basic_block, u32 warps = 1) {
    LaunchCounters::BasicBlockCounts& counts = counters.basic_blocks[path.basic_block];
    counts.warps += warps;
    counts.threads += u64{warps} * count_lanes(path.lanes);
    return (slice_ -= warps * cost_of(basic_block, count_lanes(path.lanes))) >= 0;
  }
  // For whole warps, exactly as if each iteration had been counted by itself, and checked when that was due.
  void count_iterations(std::span<Warp> warps, u32 basic_block, u32 iterations);
  void check_budget(Warp& warp, const Op& op);
  u64 instructions_in_chunk() const { return slice_end_ - slice_; }

  [[noreturn]] static void report_unsupported(Warp& warp, const Op& op, const Unsupported& lack);

  Attempt& attempt;
  const bool leads;  // It runs on the thread that made the launch.
  const Launch& launch;
  Region parameters;
  LaunchCounters counters;
  Observers::PerWorker observers;
  DeferredSums sums;
  FindingLog log;
  std::vector<FromBlock<std::string>> output;
  u64 output_bytes = 0;

 private:
  void run_blocks(u64 begin, u64 end);
  // Runs a block until it ends or waits, as Block::run does, and books what it did.
  bool take_turn(Block& block);
  void end_turn(Block& block);
  void start_slice();
  s64 cost_of(const BasicBlock& basic_block, u32 threads) const {
    return basic_block.count + s64{basic_block.thread_weight & weight_mask_} * threads;
  }

  std::vector<std::byte> parameter_bytes_;
  std::unique_ptr<Block> idle_block_;

  u32 weight_mask_;
  s64 slice_ = 0;
  u64 slice_end_ = 0;
  u64 turn_start_ = 0;
};

// How much of a launch's printing is kept.
inline constexpr u64 most_output_bytes = 8 << 20;

}  // namespace warpgrade::cpu_device
