#include "cpu_device/exec/lockstep.hpp"

#include "cpu_device/exec/traces.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

// Where the warps agree on a branch, gives its target. Otherwise it makes their paths ready.
std::optional<u32> take_branch(Block& block, const BoundBasicBlock& basic_block) {
  const std::span warps(block.warps);
  const Row* condition = &warps[0].rows[basic_block.condition];
  if (on_rows.are_uniform(condition, warps.size() > 1 ? warps[1].rows - warps[0].rows : 0, warps.size()))
    return ((*condition)[0] != 0) != basic_block.negated ? basic_block.taken : basic_block.next;
  const Mask flip = basic_block.negated ? all_lanes : 0;
  for (Warp& warp : block.warps) {
    const Mask taken = true_lanes(warp.rows[basic_block.condition]) ^ flip;
    if (taken != all_lanes) warp.make_ready({basic_block.next, ~taken});
    if (taken != 0) warp.make_ready({basic_block.taken, taken});
  }
  return std::nullopt;
}

void run_steps(Block& block, const BoundBasicBlock& basic_block) {
  for (const Op* step = basic_block.steps; step != basic_block.steps_end; ++step) {
    if (step->run_all != nullptr) {
      step->run_all(block, *step);
      continue;
    }
    try {
      for (Warp& warp : block.warps) step->run(warp, *step);
    } catch (const Unsupported& lack) {
      Worker::report_unsupported(block.warps[0], *step, lack);
    }
  }
}

void pass_barrier(Block& block, u32 basic_block) {
  std::array<Waiter, 32> waiters;
  const auto count = static_cast<u32>(block.warps.size());
  for (u32 warp = 0; warp < count; ++warp) waiters[warp] = {warp, basic_block, all_lanes};
  block.observers.announce(BarrierRelease{0, true, block.live_threads, std::span(waiters).first(count)});
}

}  // namespace

// How often warps poll, and the time that they read, depend on their order wherever they are.
bool allows_lockstep(const Kernel& kernel) {
  return !kernel.has_fence && std::ranges::none_of(kernel.instructions, [](const Instruction& it) {
    return it.form.is(Opcode::read_clock, Opcode::nanosleep) ||
           (it.is_strong() && (it.is_result_used || it.touch() == Touch::read));
  });
}

bool ignores_order(const Kernel& kernel, const BasicBlock& basic_block) {
  const auto is_order_free = [](const Instruction& it) {
    return !it.is_strong() && it.form.properties().family != Family::control;
  };
  const Flow flow = basic_block.flow;
  return std::ranges::all_of(std::span(kernel.instructions).subspan(basic_block.first, basic_block.straight),
                             is_order_free) &&
         (flow == Flow::next || flow == Flow::branch || flow == Flow::exit || basic_block.syncs_threads);
}

u32 run_in_lockstep(Block& block, u32 turn) {
  const std::span warps(block.warps);
  const auto count = static_cast<u32>(warps.size());
  std::optional<u32> at = warps[0].ready.back().basic_block;
  if (!block.program.basic_blocks[*at].ignores_order) return turn;
  for (Warp& warp : warps) {
    warp.ready.clear();
    warp.active = all_lanes;
  }
  block.in_lockstep = true;
  while (at && block.program.basic_blocks[*at].ignores_order) {
    const BoundBasicBlock& basic_block = block.program.basic_blocks[*at];
    if (basic_block.loop != nullptr) skip_iterations(warps, *at);
    if (!block.worker.count({*at, all_lanes}, basic_block, count))
      block.worker.check_budget(warps[0], block.program.ops[basic_block.first]);
    run_steps(block, basic_block);
    if (basic_block.flow == Flow::barrier) {
      pass_barrier(block, *at);
      turn = (turn == 0 ? count : turn) - 1;
    }
    if (basic_block.flow == Flow::exit) {
      for (Warp& warp : warps) block.leave(warp, all_lanes);
      at.reset();
    } else {
      at = basic_block.flow == Flow::branch ? take_branch(block, basic_block) : basic_block.next;
    }
  }
  block.in_lockstep = false;
  if (!at) return turn;
  for (Warp& warp : warps) warp.make_ready({*at, all_lanes});
  return turn;
}

}  // namespace warpgrade::cpu_device
