#include "cpu_device/races/race_checker.hpp"

#include <algorithm>

namespace warpgrade::cpu_device {
namespace {

bool any_at_least(const std::map<u64, ShadowLevel>& levels, ShadowLevel least) {
  return std::ranges::any_of(levels, [&](const auto& entry) { return entry.second >= least; });
}

}  // namespace

RaceChecker::PerAttempt::PerAttempt(ShadowPlan& plan, AttemptContext& context)
    : plan(plan),
      context(context),
      levels(plan.levels()),
      orders_blocks(any_at_least(levels.global, ShadowLevel::history)),
      orders_threads(any_at_least(levels.global, ShadowLevel::blocks) ||
                     std::ranges::count(levels.shared, ShadowLevel::history) > 0),
      global(plan, context) {}

void RaceChecker::PerAttempt::on(const AttemptKept& /*event*/) {
  // A kernel with fences may synchronise with other kernels by itself.
  if (context.environment.footprint != nullptr && !context.launch.kernel->has_fence)
    global.note_in(*context.environment.footprint);
}

RaceChecker::RaceChecker(PerWorker& worker, BlockContext& block)
    : block_(block),
      attempt_(worker.attempt),
      global_(attempt_.global),
      happens_before_(worker.happens_before),
      orders_threads_(attempt_.orders_threads),
      shared_(attempt_.plan, attempt_.levels, block) {}

void RaceChecker::on(const BlockBegins& event) {
  if (!block_.checks) return;
  shared_.begin_block();
  if (block_.kernel.has_fence) phases_ = {};
  if (!orders_threads_) return;
  if (event.alone && !attempt_.orders_blocks) happens_before_.clear();
  own_global_.clear();
  clocks_.reset(block_.index, block_.launch.warps());
  barrier_nodes_ = {};
}

void RaceChecker::on(const BlockEnds& /*event*/) {
  if (block_.checks) shared_.end_epoch();
}

void RaceChecker::record(const Access& access) {
  if (access.region.space == Space::global) global_.record(access);
  if (access.region.space != Space::shared) return;
  if (phases_.is_waiting(access) && !access.instruction.form.is(Opcode::mbarrier_test))
    restart_without_mbarrier_epochs();
  shared_.record(access);
}

void RaceChecker::on(const BarrierArrival& arrival) {
  if (!arrival.counted || !orders_threads_) return;
  for (const u32 lane : Lanes(arrival.lanes))
    happens_before_.publish(clocks_, arrival.first_thread + lane, barrier_nodes_[arrival.number]);
}

void RaceChecker::on(const BarrierRelease& release) {
  if (!block_.checks) return;
  if (release.whole_block && release.waiting_threads != 0 && release.waiting_threads == block_.live_threads) {
    shared_.end_epoch();
    if (orders_threads_) happens_before_.join_block(clocks_);
  }
  const u32 node = std::exchange(barrier_nodes_[release.number], 0);
  if (node == 0) return;
  for (const Waiter& waiter : release.waiters) {
    for (const u32 lane : Lanes(waiter.lanes))
      happens_before_.learn(clocks_, waiter.warp * warp_size + lane, node);
  }
}

void RaceChecker::on(const MbarrierArrival& arrival) {
  if (!block_.checks || !attempt_.levels.mbarriers_end_epochs) return;
  const MbarrierPhases::Outcome outcome = phases_.arrive(arrival);
  if (outcome == MbarrierPhases::like_barrier) shared_.end_epoch();
  if (outcome == MbarrierPhases::unlike_barrier) restart_without_mbarrier_epochs();
}

void RaceChecker::restart_without_mbarrier_epochs() {
  attempt_.plan.restart(block_.attempt, [](ShadowLevels& levels) { levels.mbarriers_end_epochs = false; });
}

void RaceChecker::on(const Fence& fence) {
  if (!orders_threads_) return;
  if (!clocks_.locks.empty() && !fence.instruction.form.has("cta")) {
    for (const u32 lane : Lanes(fence.lanes))
      happens_before_.acquire_locks(clocks_, fence.first_thread + lane);
  }
  if (fence.instruction.form.has("acquire")) return;
  if (fence.lanes == all_lanes && fence.instruction.precedes_barrier)
    return happens_before_.fence_before_barrier(clocks_, fence.first_thread,
                                                fence.instruction.form.has("cta"));
  for (const u32 lane : Lanes(fence.lanes))
    happens_before_.fence(clocks_, fence.first_thread + lane, fence.instruction.form.has("cta"));
}

}  // namespace warpgrade::cpu_device
