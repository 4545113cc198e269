#include "cpu_device/exec/block.hpp"

namespace warpgrade::cpu_device {

void Block::arrive_by_instruction(Warp& warp, Path path) {
  const Instruction& instruction = kernel.last_of(kernel.basic_blocks[path.basic_block]);
  const bool reduces = !instruction.results.empty();
  const u32 first_lane = std::countr_zero(path.lanes);
  const u32 number = warp.read(instruction.arguments[0], first_lane) % barriers_.size();
  barriers_used_ = std::max(barriers_used_, number + 1);
  Barrier& barrier = barriers_[number];
  if (!std::exchange(barrier.by_instruction, true)) {
    barrier.lanes = {};
    for (const Waiter& waiter : barrier.waiters) barrier.lanes[waiter.warp] |= waiter.lanes;
  }
  const bool counted = instruction.arguments.size() == (reduces ? 3 : 2);
  barrier.expected = counted ? warp.read(instruction.arguments[1], first_lane) : 0;
  barrier.arrived += count_lanes(path.lanes);
  barrier.lanes[warp.first_thread / warp_size] |= path.lanes;
  if (reduces) {
    for (const u32 lane : Lanes(path.lanes))
      barrier.true_votes += warp.read(instruction.arguments.back(), lane) != 0 ? 1 : 0;
  }
  observers.announce(
      BarrierArrival{{*this, instruction, warp.first_thread, path.lanes}, number, counted, barrier.waiters});
  if (instruction.form.has("arrive")) {
    warp.make_ready({kernel.basic_blocks[path.basic_block].next, path.lanes});
  } else {
    barrier.waiters.push_back({warp.first_thread / warp_size, path.basic_block, path.lanes});
  }
  if (is_complete(barrier)) release(barrier);
}

void Block::leave(Warp& warp, Mask lanes) {
  warp.live &= ~lanes;
  live_threads -= count_lanes(lanes);
  for (Barrier& barrier : std::span(barriers_).first(barriers_used_)) {
    if (!barrier.waiters.empty() && is_complete(barrier)) release(barrier);
  }
}

bool Block::is_complete(const Barrier& barrier) const {
  if (barrier.expected == 0) return barrier.arrived >= live_threads;
  // A thread count is met in whole warps.
  u32 counted = 0;
  for (u32 i = 0; i < warps.size(); ++i) {
    if (barrier.lanes[i] != 0 && (warps[i].live & ~barrier.lanes[i]) == 0) counted += warp_size;
  }
  return counted >= barrier.expected;
}

void Block::release(Barrier& barrier) {
  u32 waiting = barrier.by_instruction ? 0 : barrier.arrived;
  for (std::size_t i = 0; barrier.by_instruction && i < barrier.waiters.size(); ++i)
    waiting += count_lanes(barrier.waiters[i].lanes);
  observers.announce(BarrierRelease{static_cast<u32>(&barrier - barriers_.data()),
                                    barrier.expected == 0 || barrier.arrived == launch.threads(), waiting,
                                    barrier.waiters});
  for (const Waiter& waiter : barrier.waiters) {
    const BasicBlock& basic_block = program.basic_blocks[waiter.basic_block];
    Warp& warp = warps[waiter.warp];
    if (!basic_block.syncs_threads && !kernel.last_of(basic_block).results.empty()) {
      const Instruction& instruction = kernel.last_of(basic_block);
      const bool holds =
          instruction.form.has("and") ? barrier.true_votes == barrier.arrived : barrier.true_votes != 0;
      const u32 result = instruction.form.has("popc") ? barrier.true_votes : holds ? all_lanes : 0;
      for (const u32 lane : Lanes(waiter.lanes)) warp.write(instruction.results[0], lane, result);
    }
    warp.make_ready({basic_block.next, waiter.lanes});
  }
  lined_up = may_line_up && !barrier.by_instruction && barrier.waiters.size() == warps.size() &&
             barrier.arrived == launch.threads();
  barrier.waiters.clear();
  barrier.arrived = barrier.expected = barrier.true_votes = 0;
  barrier.by_instruction = false;
}

void Block::break_deadlock() {
  for (Warp& warp : warps) {
    if (!warp.converging.empty()) return force_convergence(warp);
  }
  for (const Barrier& barrier : barriers_) {
    if (!barrier.waiters.empty()) report_deadlock(*this, barrier.waiters.front());
  }
}

}  // namespace warpgrade::cpu_device
