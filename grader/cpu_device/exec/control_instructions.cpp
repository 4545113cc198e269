#include <fmt/core.h>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {
namespace {

void run_nothing(Warp& /*warp*/, const Op& /*op*/) {}

void run_trap(Warp& warp, const Op& op) {
  halt(warp, op, std::countr_zero(warp.active), Fault::trap, FindingKind::crash, "the kernel ran into a trap",
       "Look for __trap(), or for a library function that was used against its rules.");
}

void run_sleep(Warp& warp, const Op& op) {
  warp.polled = true;
  warp.block->slept += static_cast<u32>(warp.read(op.info->arguments[0], std::countr_zero(warp.active)));
}

void run_fence(Warp& warp, const Op& op) {
  Block& block = *warp.block;
  if (!block.follows_order) return;
  for (const u32 lane : Lanes(warp.active)) {
    block.worker.ordering.fence(block.clock, warp.first_thread + lane, op.info->form.has("cta"));
  }
}

}  // namespace

void run_unsupported(Warp& /*warp*/, const Op& op) { throw Unsupported(op.info->lacking); }

// Time is counted in instructions, so that it is the same on any machine.
void run_read_clock(Warp& warp, const Op& op) {
  const u64 time = warp.block->worker.instructions_in_chunk() + warp.block->slept + op.index;
  for (const u32 lane : Lanes(warp.active)) warp.write(op.info->results[0], lane, time);
}

void run_guarded(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Mask outer = warp.active;
  const Mask holds = simd::true_lanes(warp.rows[instruction.guard.value_or(Value{}).row]);
  warp.active &= instruction.guard_negated ? ~holds : holds;
  warp.block->worker.tally.instructions[op.index].skipped_threads += std::popcount(outer ^ warp.active);
  if (warp.active != 0) instruction.run(warp, op);
  warp.active = outer;
}

bool bind_control_instruction(Instruction& instruction) {
  const Form& form = instruction.form;
  const std::size_t arguments = instruction.arguments.size();
  if (form.name == "bar" || form.name == "barrier") {
    require_form(form.has_only("sync aligned cta arrive red popc and or"));
    require_form(form.has("red") ? instruction.results.size() == 1 && (arguments == 2 || arguments == 3)
                                 : arguments == 1 || arguments == 2);
    instruction.flow = Flow::barrier;
  } else if (form.name == "membar" || form.name == "fence") {
    require_form(form.has_only("sc acq_rel acquire release cta gl gpu sys"));
    instruction.run = form.has("acquire") ? run_nothing : run_fence;
  } else if (form.name == "trap" || form.name == "brkpt") {
    instruction.run = run_trap;
  } else if (form.name == "nanosleep") {
    require_form(arguments == 1);
    instruction.run = run_sleep;
  } else if (form.name == "prefetch" || form.name == "prefetchu" || form.name == "pmevent" ||
             form.name == "createpolicy" || form.name == "applypriority") {
    instruction.run = run_nothing;
  } else {
    return false;
  }
  return true;
}

}  // namespace warpgrade::cpu_device
