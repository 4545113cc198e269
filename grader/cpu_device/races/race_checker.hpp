// Finds data races with shadow memory and happens-before, at the cheapest level of detail that decides. It
// also notes a launch's footprint, for races between streams.
// May use: events, ir, lanes, memory.
#pragma once

#include "cpu_device/events/observer_list.hpp"
#include "cpu_device/races/block_shadow.hpp"
#include "cpu_device/races/global_shadow.hpp"
#include "cpu_device/races/happens_before.hpp"
#include "cpu_device/races/mbarrier_phases.hpp"
#include "cpu_device/races/shared_shadow.hpp"

namespace warpgrade::cpu_device {

// Two accesses race when they overlap, one writes, they are not both strong, and neither happens before the
// other.
//
// 1. The levels below ShadowLevel::blocks never report. They prove that there is no race, or restart the
//    launch with the next level for that region. So they may restart too often, but must never accept too
//    much.
// 2. A region keeps its level for a whole attempt, once it has one, and an undone attempt leaves no trace
//    in memory. Execution is deterministic, so the next attempt meets the same accesses.
// 3. Happens-before is tracked only in attempts in which some region keeps histories, and then from their
//    start.
// 4. While no global region is at ShadowLevel::history, no cell is written by one block and used by
//    another, except by atomics. So the order of the blocks can't show, and they may run on several host
//    threads.
// 5. A shadow cell forgets accesses, so a race can be missed. One that is reported is real.
class RaceChecker {
 public:
  using PerKernel = ShadowPlan;

  struct PerAttempt {
    PerAttempt(ShadowPlan& plan, AttemptContext& context);

    Schedule schedule() const {
      return orders_blocks    ? Schedule::blocks_in_turn
             : orders_threads ? Schedule::warps_in_turn
                              : Schedule::any;
    }
    void on(const ThreadsStart& /*event*/) { global.share_between_threads(); }
    void on(const AttemptUndone& /*event*/) { global.undo(); }
    void on(const AttemptKept& event);

    ShadowPlan& plan;
    AttemptContext& context;
    const ShadowLevels levels;
    const bool orders_blocks;
    const bool orders_threads;
    GlobalShadow global;
  };

  struct PerWorker {
    explicit PerWorker(PerAttempt& shared) : attempt(shared) {}
    PerAttempt& attempt;
    HappensBefore happens_before;
  };

  RaceChecker(PerWorker& worker, BlockContext& block);

  [[gnu::always_inline]] u8 interest_in(const Execution& where, const Region& region, Touch touch) const {
    const bool is_shared = region.space == Space::shared;
    if (!block_.checks || (!is_shared && region.space != Space::global)) return in_nothing;
    const ShadowLevel level = is_shared ? shared_.level_of(region) : global_.level_of(region);
    if (orders_threads_ && (keeps_histories(level) || may_synchronise(where.instruction)))
      return in_addresses | in_values;
    if (touch != Touch::read) return in_addresses;
    if (level != ShadowLevel::writes)
      return !is_shared && global_.has_written_part(region) ? in_span : in_addresses;
    return !is_shared ? in_nothing : phases_.is_waiting(where) ? in_addresses : in_span;
  }

  void on(const BlockBegins& event);
  void on(const BlockEnds& event);
  [[gnu::always_inline]] void on(const Access& access) {
    if (!block_.checks) return;
    if (access.region.space != Space::shared || phases_.is_waiting(access) || !shared_.record_runs(access))
      record(access);
  }
  [[gnu::always_inline]] void on(const ReadSpan& reads) {
    if (reads.region.space != Space::shared)
      return global_.record_reads(reads.region, reads.begin, reads.end);
    shared_.record_reads(reads.region, reads.begin, reads.end);
  }
  void on(const AccessDone& done);
  void on(const CopyCompleted& copy);
  void on(const BarrierArrival& arrival);
  void on(const BarrierRelease& release);
  void on(const MbarrierArrival& arrival);
  void on(const MbarrierPassed& test) { phases_.pass(test); }
  [[gnu::always_inline]] void on(const LanesSynchronised& event) {
    if (orders_threads_)
      happens_before_.join_lanes(clocks_, event.first_thread, event.lanes, event.all_live_lanes);
  }
  [[gnu::always_inline]] void on(const LanesExchange& event) {
    if (orders_threads_) happens_before_.exchange(clocks_, event.first_thread, event.lanes);
  }
  void on(const Fence& fence);

 private:
  class CellCheck;

  [[gnu::always_inline]] bool may_synchronise(const Instruction& instruction) const {
    return block_.kernel.has_fence && instruction.is_strong();
  }
  void record(const Access& access);
  ShadowLevel level_of(const Region& region) const;
  u32 cell_bytes_of(const Region& region) const;
  ShadowCell& cell_at(const Region& region, u32 offset);
  Strength strength_of(const Access& access, u32 thread) const;
  void follow_lane(const AccessDone& done, u32 lane);
  [[noreturn]] void restart_without_mbarrier_epochs();

  BlockContext& block_;
  PerAttempt& attempt_;
  GlobalShadow& global_;
  HappensBefore& happens_before_;
  const bool orders_threads_;
  SharedShadow shared_;
  MbarrierPhases phases_;
  BlockShadow own_global_;  // For ShadowLevel::blocks.
  BlockClocks clocks_;
  std::array<u32, 16> barrier_nodes_{};  // What those that have arrived at each barrier pass on.
};

}  // namespace warpgrade::cpu_device
