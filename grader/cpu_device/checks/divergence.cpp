#include "cpu_device/checks/divergence.hpp"

#include <fmt/core.h>

#include "cpu_device/checks/wording.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/worker.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr FindingKind divergence = FindingKind::barrier_divergence;

Note waiting_note(const Waiting& waiting) {
  return note_at(*waiting.warp.block, waiting.op,
                 describe_thread(waiting.warp, std::countr_zero(waiting.lanes)) + " waits here");
}

}  // namespace

void report_different_barriers(const Waiting& first, const Waiting& second) {
  Block& block = *first.warp.block;
  if (!block.worker.is_news(divergence, Severity::error, first.op.info->location)) return;
  block.worker.report(
      block, first.op.info->location,
      {.kind = divergence,
       .message = "threads of one block wait at different barriers",
       .cure =
           "All threads of a block must reach the same __syncthreads(). Move it out of the branch, and give "
           "the loops around it the same length in every thread.",
       .notes = {waiting_note(first), waiting_note(second)}});
}

void report_barrier_after_exit(Block& block, const Op& barrier) {
  if (!block.worker.is_news(divergence, Severity::advice, barrier.info->location)) return;
  block.worker.report(
      block, barrier.info->location,
      {.kind = divergence,
       .severity = Severity::advice,
       .message = "some threads of the block have left the kernel while others wait at this barrier",
       .cure = "The hardware allows it, but those threads no longer do their share, such as loading a tile. "
               "Prefer to let every thread reach __syncthreads()."});
}

void report_partial_warp(const Waiting& waiting) {
  Block& block = *waiting.warp.block;
  if (!block.worker.is_news(divergence, Severity::error, waiting.op.info->location)) return;
  block.worker.report(
      block, waiting.op.info->location,
      {.kind = divergence,
       .message =
           fmt::format("this warp-wide operation waits for every thread in its mask, but only {} reach it",
                       std::popcount(waiting.lanes)),
       .cure = "Move it out of the branch, or pass a mask of just the threads that take part, from "
               "__ballot_sync.",
       .notes = {waiting_note(waiting)}});
}

void report_deadlock(const Waiting& waiting) {
  halt(waiting.warp, waiting.op, std::countr_zero(waiting.lanes), Fault::trap, divergence,
       "the threads that this barrier waits for can never reach it",
       "Check each barrier's number and thread count, and that every thread takes the same branches to it.");
}

}  // namespace warpgrade::cpu_device
