#pragma once

#include <vector>

#include "cpu_device/exec/program.hpp"
#include "cpu_device/exec/warp.hpp"

namespace warpgrade::cpu_device {

class Worker;

struct Barrier {
  std::vector<Waiter> waiters;
  std::array<Mask, 32> lanes{};  // That have arrived, for each warp. Kept only if `by_instruction`.
  u32 arrived = 0;
  u32 expected = 0;  // Zero for the whole block.
  u32 true_votes = 0;
  bool by_instruction = false;  // It is more than one plain __syncthreads().
};

// Lets a fast path that keeps failing be tried ever more rarely.
class Backoff {
 public:
  bool is_due() { return pause_ == 0 || --pause_ == 0; }
  void failed() { pause_ = next_pause_ = std::min(2 * next_pause_ + 1, longest_pause); }
  void succeeded() { next_pause_ = 0; }

 private:
  // A path that works again later in the kernel is still found.
  static constexpr int longest_pause = 1023;
  u16 pause_ = 0;
  u16 next_pause_ = 0;
};

// Where the streams of a trace lie, for one warp.
struct Placement {
  struct Span {
    Region* region;
    u32 begin;
    u32 end;
  };
  jit::Code::Function body = nullptr;
  jit::Patterns patterns = 0;
  std::array<Span, jit::most_streams> spans;
  jit::StreamBases streams;
};

// The state of a running block. A worker reuses it for block after block.
class Block : public BlockContext {
 public:
  explicit Block(Worker& owner);

  void start(u64 position, u64 linear_index, bool alone);
  // False when it seems to wait for another block; run it again later.
  bool run();

  [[gnu::always_inline]] void arrive(Warp& warp, Path path, const BasicBlock& basic_block) {
    Barrier& barrier = barriers_[0];
    if (!basic_block.syncs_threads || barrier.by_instruction ||
        (!barrier.waiters.empty() && barrier.waiters.front().basic_block != path.basic_block))
      return arrive_by_instruction(warp, path);
    barrier.waiters.push_back({warp.first_thread / warp_size, path.basic_block, path.lanes});
    if ((barrier.arrived += count_lanes(path.lanes)) >= live_threads) release(barrier);
  }
  void leave(Warp& warp, Mask lanes);
  // Null where there is none.
  [[gnu::always_inline]] Region* shared_at(u32 address) {
    const u32 variable = address >> address_map::shared_shift;
    return variable < shared_count_ ? &shared[variable] : nullptr;
  }

  Worker& worker;
  const Program& program;
  u64 instructions = 0;  // In its finished turns.
  u64 slept = 0;
  bool may_line_up = false;
  bool lined_up = false;         // All warps are whole and at one place, so they can go on in lockstep.
  bool phase_completed = false;  // Of an mbarrier, in this round of the warps.
  std::vector<Warp> warps;
  // By warp and Op::site, for the traces whose addresses never change. Those after the last warp's have spans
  // that take in all warps.
  std::vector<Placement> placements;
  std::vector<Placement> loop_placements;  // By warp.
  std::vector<Backoff> backoffs;  // For a trace, at its first instruction; for a loop, at its branch.

 private:
  // Gives itself, for the observers, which size their state by its regions.
  BlockContext& lay_out_memory();
  void fill_fixed_rows(Warp& warp) const;
  void fill_special_row(Warp& warp, const Kernel::SpecialRow& special) const;
  void arrive_by_instruction(Warp& warp, Path path);
  bool is_complete(const Barrier& barrier) const;
  void release(Barrier& barrier);
  void break_deadlock();

  const u32 shared_count_;
  std::vector<Row> rows_;
  std::vector<Row> bytes_;
  std::vector<u8> written_;
  std::array<Barrier, 16> barriers_;
  u32 barriers_used_ = 1;

 public:
  Observers::PerBlock observers;
};

[[gnu::always_inline]] inline Execution execution_of(const Warp& warp, const Op& op, Mask lanes) {
  return {*warp.block, *op.info, warp.first_thread, lanes};
}

// What some warp did in a round.
struct Round {
  bool ran = false;
  bool polled = false;
};

// Runs each warp in turn, until all of its lanes wait or have left.
Round run_round(Block& block);
// Lets lanes go on that wait at a warp-wide instruction for lanes that will never come.
void force_convergence(Warp& warp);

void call_function(Warp& warp, Path path);
void return_from_function(Warp& warp, Path path);

}  // namespace warpgrade::cpu_device
