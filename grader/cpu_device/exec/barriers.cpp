#include "cpu_device/checks/divergence.hpp"
#include "cpu_device/checks/watch.hpp"
#include "cpu_device/exec/worker.hpp"

namespace warpgrade::cpu_device {
namespace {

const Op& barrier_op(const Kernel& kernel, Path path) {
  const Segment& segment = kernel.segments[path.segment];
  return kernel.ops[segment.first + segment.straight];
}

}  // namespace

void Block::arrive(Warp& warp, Path path, const Segment& segment) {
  Barrier& barrier = barriers_[0];
  // The usual barrier needs nothing of its instruction, which is many pointers away.
  if (!segment.syncs_threads ||
      (!barrier.waiters.empty() && barrier.waiters.front().path.segment != path.segment))
    return arrive_by_instruction(warp, path);
  barrier.expected = 0;
  barrier.count(warp, path.lanes);
  barrier.waiters.push_back({&warp, path});
  if (is_complete(barrier)) release(barrier);
}

[[gnu::noinline]] void Block::arrive_by_instruction(Warp& warp, Path path) {
  const Op& op = barrier_op(kernel, path);
  const Instruction& instruction = *op.info;
  const bool reduces = !instruction.results.empty();
  const u32 first_lane = std::countr_zero(path.lanes);
  const u32 number = warp.read(instruction.arguments[0], first_lane) % barriers_.size();
  Barrier& barrier = barriers_[number];
  const bool counted = instruction.arguments.size() == (reduces ? 3 : 2);
  barrier.expected = counted ? warp.read(instruction.arguments[1], first_lane) : 0;
  barrier.count(warp, path.lanes);
  if (reduces) {
    for (const u32 lane : Lanes(path.lanes))
      barrier.true_votes += warp.read(instruction.arguments.back(), lane) != 0 ? 1 : 0;
  }
  if (counted && follows_order) {
    for (const u32 lane : Lanes(path.lanes))
      worker.ordering.publish(clock, warp.first_thread + lane, barrier.knowledge);
  }
  if (checks && number == 0 && !counted && !barrier.waiters.empty() &&
      barrier.waiters.front().path.segment != path.segment) {
    const Barrier::Waiter& first = barrier.waiters.front();
    const Op& first_op = barrier_op(kernel, first.path);
    if (first_op.info->site != instruction.site) {
      report_different_barriers({*first.warp, first_op, first.path.lanes}, {warp, op, path.lanes});
    }
  }
  if (instruction.form.has("arrive")) {
    warp.make_ready({kernel.segments[path.segment].next, path.lanes});
  } else {
    barrier.waiters.push_back({&warp, path});
  }
  if (is_complete(barrier)) release(barrier);
}

void Block::leave(Warp& warp, Mask lanes) {
  warp.live &= ~lanes;
  live_threads_ -= count_lanes(lanes);
  for (Barrier& barrier : barriers_) {
    if (!barrier.waiters.empty() && is_complete(barrier)) release(barrier);
  }
}

bool Block::is_complete(const Barrier& barrier) const {
  if (barrier.expected == 0) return barrier.arrived >= live_threads_;
  // A thread count is met in whole warps.
  u32 counted = 0;
  for (u32 i = 0; i < warps.size(); ++i) {
    if (barrier.lanes[i] != 0 && (warps[i].live & ~barrier.lanes[i]) == 0) counted += warp_size;
  }
  return counted >= barrier.expected;
}

void Block::release(Barrier& barrier) {
  if (checks && (barrier.expected == 0 || barrier.arrived == worker.launch.threads()) &&
      !barrier.waiters.empty()) {
    u32 waiting = 0;
    for (const Barrier::Waiter& waiter : barrier.waiters) waiting += count_lanes(waiter.path.lanes);
    if (waiting == live_threads_) end_epoch(*this);
    if (waiting == live_threads_ && follows_order) worker.ordering.join_block(clock);
    if (live_threads_ < worker.launch.threads()) {
      report_barrier_after_exit(*this, barrier_op(kernel, barrier.waiters.front().path));
    }
  }
  for (const auto& [warp, path] : barrier.waiters) {
    const Instruction& instruction = *barrier_op(kernel, path).info;
    if (!kernel.segments[path.segment].syncs_threads && !instruction.results.empty()) {
      const bool holds =
          instruction.form.has("and") ? barrier.true_votes == barrier.arrived : barrier.true_votes != 0;
      const u32 result = instruction.form.has("popc") ? barrier.true_votes : holds ? all_lanes : 0;
      for (const u32 lane : Lanes(path.lanes)) warp->write(instruction.results[0], lane, result);
    }
    if (barrier.knowledge != 0) {
      for (const u32 lane : Lanes(path.lanes))
        worker.ordering.learn(clock, warp->first_thread + lane, barrier.knowledge);
    }
    warp->make_ready({kernel.segments[path.segment].next, path.lanes});
  }
  barrier.waiters.clear();
  barrier = {.waiters = std::move(barrier.waiters)};
}

void Block::break_deadlock() {
  for (Warp& warp : warps) {
    if (!warp.converging.empty()) return force_convergence(warp);
  }
  for (const Barrier& barrier : barriers_) {
    if (barrier.waiters.empty()) continue;
    const Barrier::Waiter& first = barrier.waiters.front();
    report_deadlock({*first.warp, barrier_op(kernel, first.path), first.path.lanes});
  }
}

}  // namespace warpgrade::cpu_device
