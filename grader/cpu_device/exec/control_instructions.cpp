#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/worker.hpp"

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
  warp.block->observers.announce(Fence{execution_of(warp, op, warp.active)});
}

void run_unsupported(Warp& /*warp*/, const Op& op) { throw Unsupported(op.info->lacking); }

// Time is counted in instructions, so that it is the same on any machine.
void run_read_clock(Warp& warp, const Op& op) {
  const u64 time = warp.block->worker.instructions_in_chunk() + warp.block->slept + op.index;
  warp.write_all(op.info->results[0], warp.active, time);
}

}  // namespace

Handler control_handler(const Form& form) {
  switch (form.opcode) {
    case Opcode::unsupported: return run_unsupported;
    case Opcode::fence: return run_fence;
    case Opcode::trap: return run_trap;
    case Opcode::nanosleep: return run_sleep;
    case Opcode::read_clock: return run_read_clock;
    case Opcode::call_printf: return call_printf;
    case Opcode::call_assert: return call_failed_assert;
    case Opcode::call_malloc: return call_malloc;
    case Opcode::call_free: return call_free;
    default: return run_nothing;  // A hint, or what the scheduler does itself.
  }
}

}  // namespace warpgrade::cpu_device
