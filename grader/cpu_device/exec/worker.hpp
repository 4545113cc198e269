#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu_device/checks/ordering.hpp"
#include "cpu_device/counters/traffic.hpp"
#include "cpu_device/exec/block.hpp"

namespace warpgrade::cpu_device {

class Attempt;

// Thrown to leave a block that can't or need not go on.
struct Abandon {};

// Something that a block gave out, with the block's place in the order of execution.
template <class Item>
struct FromBlock {
  u64 ordinal;
  Item item;
};

// Runs blocks on one host thread, and keeps what they count, find and print.
class Worker {
 public:
  Worker(Attempt& owner, bool leads);

  // Gives the instructions that these blocks took.
  u64 run_chunk(u64 begin, u64 end);

  // False when check_budget is due.
  bool count(Path path, const Segment& segment) {
    Tally::SegmentCounts& counts = tally.segments[path.segment];
    ++counts.warps;
    counts.threads += count_lanes(path.lanes);
    return (slice_ -= segment.count + (weighs_ ? s64{segment.surcharge} * count_lanes(path.lanes) : 0)) >= 0;
  }
  void check_budget(Warp& warp, const Op& op);
  u64 instructions_in_chunk() const { return slice_end_ - slice_; }

  // Each kind is reported once for a line. False when that has been done.
  bool is_news(FindingKind kind, Severity severity, u32 location) const;
  void report(const Block& block, u32 location, Finding finding);
  [[noreturn]] void fail(const Block& block, Fault fault);
  [[noreturn]] void give_up(Warp& warp, const Op& op, const Unsupported& lack);

  Attempt& attempt;
  const bool leads;  // It runs on the thread that made the launch.
  const Launch& launch;
  Region parameters;
  Tally tally;
  std::unique_ptr<TrafficCounter> traffic;  // Made at the first request that is counted.
  Ordering ordering;
  std::vector<FromBlock<Finding>> findings;
  std::vector<FromBlock<std::string>> output;
  u64 output_bytes = 0;

 private:
  void run_blocks(u64 begin, u64 end);
  // Runs a block until it ends or waits, as Block::run does, and books what it did.
  bool take_turn(Block& block);
  void end_turn(Block& block);
  void start_slice();

  std::vector<std::byte> parameter_bytes_;
  std::unique_ptr<Block> idle_block_;
  std::vector<u64> reported_;  // For each location, a bit for each kind and severity.
  bool weighs_;
  s64 slice_ = 0;
  u64 slice_end_ = 0;
  u64 turn_start_ = 0;
};

// How much of a launch's printing is kept.
inline constexpr u64 most_output_bytes = 8 << 20;

}  // namespace warpgrade::cpu_device
