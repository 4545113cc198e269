#include "cpu_device/checks/divergence.hpp"

#include <fmt/format.h>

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
  for (const Waiter& waiter : arrival.earlier) {
    const Execution other = execution_of(block_, waiter);
    const bool splits_warp = waiter.warp == arrival.warp();
    if (other.instruction.site == arrival.instruction.site ||
        (!splits_warp && &waiter != &arrival.earlier.front()))
      continue;
    // The hardware counts whole warps, wherever they wait. Whether that orders what it should is for the race
    // checks.
    const Severity severity = splits_warp ? Severity::error : Severity::advice;
    if (!block_.is_unreported(divergence, severity, other.instruction.location)) continue;
    block_.report(other.instruction.location,
                  {.kind = divergence,
                   .severity = severity,
                   .message = splits_warp ? "threads of one warp wait at different barriers"
                                          : "warps of one block wait at different barriers",
                   .cure = "All threads of a block must reach the same __syncthreads(). Move it out of the "
                           "branch, and give the loops around it the same length in every thread.",
                   .notes = {waiting_note(other), waiting_note(arrival)}});
  }
}

void DivergenceChecker::on(const MasksGiven& event) {
  const Row& masks = event.masks;
  if (!block_.checks || (on_rows.is_uniform(masks) && (event.lanes & ~masks[0]) == 0)) return;
  for (const u32 lane : Lanes(event.lanes)) {
    const bool left_out = (masks[lane] >> lane & 1) == 0;
    const Mask differing = masks[lane] & event.lanes & ~on_rows.lanes_within(masks, masks[lane], 1);
    if (!left_out && differing == 0) continue;
    if (!block_.is_unreported(divergence, Severity::error, event.instruction.location)) return;
    const auto gives = [&](u32 which) {
      return note_at(event, fmt::format("{} gives {:#010x}", describe_thread(event, which), masks[which]));
    };
    Finding finding{.kind = divergence,
                    .message = left_out
                                   ? "a thread takes part in a warp-wide operation whose mask leaves it out"
                                   : "threads that take part in one warp-wide operation give different masks",
                    .cure =
                        "The mask must name exactly the threads that make this call, the caller too, and be "
                        "the same in all of them. Use 0xffffffff where the whole warp does.",
                    .notes = {gives(lane)}};
    if (!left_out) finding.notes.push_back(gives(std::countr_zero(differing)));
    return block_.report(event.instruction.location, std::move(finding));
  }
}

void DivergenceChecker::check_for_exited_threads(const BarrierRelease& release) {
  if (!block_.checks || !release.whole_block || release.waiters.empty()) return;
  const u32 location = execution_of(block_, release.waiters.front()).instruction.location;
  if (!block_.is_unreported(divergence, Severity::advice, location)) return;
  block_.report(
      location,
      {.kind = divergence,
       .severity = Severity::advice,
       .message = "some threads of the block have left the kernel while others wait at this barrier",
       .cure = "The hardware allows it, but those threads no longer do their share, such as loading a tile. "
               "Prefer to let every thread reach __syncthreads()."});
}

void DivergenceChecker::on(const LanesMissing& present) {
  if (!block_.is_unreported(divergence, Severity::error, present.instruction.location)) return;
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
