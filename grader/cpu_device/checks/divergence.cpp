#include "cpu_device/checks/divergence.hpp"

#include <fmt/core.h>

#include "cpu_device/events/wording.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr FindingKind divergence = FindingKind::barrier_divergence;

Execution execution_of(BlockContext& block, const Waiter& waiter) {
  return {block, block.kernel.last_of(block.kernel.basic_blocks[waiter.basic_block]), waiter.warp * warp_size,
          waiter.lanes};
}

Note waiting_note(const Execution& waiting) {
  return note_at(waiting, describe_thread(waiting, waiting.first_lane()) + " waits here");
}

}  // namespace

void DivergenceChecker::on(const BarrierArrival& arrival) {
  if (!block_.checks || arrival.number != 0 || arrival.counted || arrival.earlier.empty()) return;
  const Execution first = execution_of(block_, arrival.earlier.front());
  const u32 location = first.instruction.location;
  if (first.instruction.site == arrival.instruction.site ||
      !block_.is_news(divergence, Severity::error, location))
    return;
  block_.report(
      location,
      {.kind = divergence,
       .message = "threads of one block wait at different barriers",
       .cure =
           "All threads of a block must reach the same __syncthreads(). Move it out of the branch, and give "
           "the loops around it the same length in every thread.",
       .notes = {waiting_note(first), waiting_note(arrival)}});
}

void DivergenceChecker::check_for_leavers(const BarrierRelease& release) {
  if (!block_.checks || !release.whole_block || release.waiters.empty()) return;
  const u32 location = execution_of(block_, release.waiters.front()).instruction.location;
  if (!block_.is_news(divergence, Severity::advice, location)) return;
  block_.report(
      location,
      {.kind = divergence,
       .severity = Severity::advice,
       .message = "some threads of the block have left the kernel while others wait at this barrier",
       .cure = "The hardware allows it, but those threads no longer do their share, such as loading a tile. "
               "Prefer to let every thread reach __syncthreads()."});
}

void DivergenceChecker::on(const LanesMissing& present) {
  if (!block_.is_news(divergence, Severity::error, present.instruction.location)) return;
  block_.report(present.instruction.location,
                {.kind = divergence,
                 .message = fmt::format(
                     "this warp-wide operation waits for every thread in its mask, but only {} reach it",
                     std::popcount(present.lanes)),
                 .cure = "Move it out of the branch, or pass a mask of just the threads that take part, from "
                         "__ballot_sync.",
                 .notes = {waiting_note(present)}});
}

void report_deadlock(BlockContext& block, const Waiter& waiter) {
  halt(execution_of(block, waiter), std::countr_zero(waiter.lanes), Fault::trap, divergence,
       "the threads that this barrier waits for can never reach it",
       "Check each barrier's number and thread count, and that every thread takes the same branches to it.");
}

}  // namespace warpgrade::cpu_device
