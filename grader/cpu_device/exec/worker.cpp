#include "cpu_device/exec/worker.hpp"

#include <fmt/core.h>

#include "cpu_device/checks/wording.hpp"
#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/exec/services.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u64 slice_instructions = 1 << 16;
// Starting a block takes time too, so the budget also bounds a huge grid that does nothing.
constexpr u64 instructions_to_start_a_warp = 4;

u64 report_bit(FindingKind kind, Severity severity) {
  return u64{1} << (2 * static_cast<u32>(kind) + static_cast<u32>(severity));
}

}  // namespace

Worker::Worker(Attempt& owner, bool leads)
    : attempt(owner),
      leads(leads),
      launch(owner.launch),
      parameter_bytes_(launch.parameters),
      reported_(launch.kernel->locations.size()),
      weighs_(owner.environment.options.weighs_slow_instructions) {
  parameter_bytes_.resize(parameter_bytes_.size() + region_padding);
  parameters.data = parameter_bytes_.data();
  parameters.base = address_map::frame_base;
  parameters.size = launch.parameters.size();
  parameters.space = Space::param;
  tally.segments.resize(launch.kernel->segments.size());
  tally.instructions.resize(launch.kernel->instructions.size());
}

u64 Worker::run_chunk(u64 begin, u64 end) {
  slice_ = 0;
  slice_end_ = 0;
  start_slice();
  try {
    run_blocks(begin, end);
  } catch (const Abandon&) {
    idle_block_.reset();
  }
  return instructions_in_chunk();
}

// Blocks run to their end, one after another. One that waits stays resident while others start, as on a GPU.
void Worker::run_blocks(u64 begin, u64 end) {
  const u32 warps = launch.warps();
  const u64 most_resident = launch.most_resident_blocks(attempt.environment.target);
  std::vector<std::unique_ptr<Block>> waiting;
  while (begin < end || !waiting.empty()) {
    for (; begin < end && waiting.size() < most_resident; ++begin) {
      if (!idle_block_) idle_block_ = std::make_unique<Block>(*this);
      if (waiting.empty() && !attempt.follows_global_order) ordering.clear();
      idle_block_->start(begin, attempt.order.block_at(begin));
      ++tally.blocks;
      slice_ -= static_cast<s64>(warps * instructions_to_start_a_warp);
      if (!take_turn(*idle_block_)) waiting.push_back(std::move(idle_block_));
    }
    std::erase_if(waiting, [&](const std::unique_ptr<Block>& block) { return take_turn(*block); });
  }
}

bool Worker::take_turn(Block& block) {
  turn_start_ = instructions_in_chunk();
  // What the turn adds to the counts is their difference, which keeps this out of the inner loop.
  if (block.counts_traffic) {
    for (Tally::SegmentCounts& counts : tally.segments) counts.warps_with_traffic -= counts.warps;
  }
  try {
    const bool finished = block.run();
    end_turn(block);
    if (finished) tally.note_block(block.instructions);
    return finished;
  } catch (const Abandon&) {
    end_turn(block);
    tally.note_block(block.instructions);
    throw;
  }
}

void Worker::end_turn(Block& block) {
  block.instructions += instructions_in_chunk() - turn_start_;
  if (!attempt.order.counts_traffic(block.ordinal)) return;
  for (Tally::SegmentCounts& counts : tally.segments) counts.warps_with_traffic += counts.warps;
}

void Worker::start_slice() {
  const u64 done = instructions_in_chunk();
  slice_ = static_cast<s64>(std::min(slice_instructions, attempt.environment.instruction_budget - done));
  slice_end_ = done + slice_;
}

void Worker::check_budget(Warp& warp, const Op& op) {
  if (attempt.is_pointless(warp.block->ordinal)) throw Abandon{};
  const LaunchEnvironment& environment = attempt.environment;
  const u64 by_block = launch.kernel->draws_work && !environment.choice.sampling
                           ? 0
                           : warp.block->instructions + instructions_in_chunk() - turn_start_;
  if (instructions_in_chunk() > environment.instruction_budget ||
      by_block > environment.options.block_budget) {
    report(*warp.block, op.info->location,
           budget_finding(attempt, describe_thread(warp, std::countr_zero(warp.active))));
    fail(*warp.block, Fault::timeout);
  }
  if (leads && environment.progress != nullptr) {
    environment.progress->store(static_cast<float>(warp.block->ordinal) / static_cast<float>(launch.blocks()),
                                std::memory_order_relaxed);
  }
  attempt.call_for_help(*this);
  start_slice();
}

bool Worker::is_news(FindingKind kind, Severity severity, u32 location) const {
  return (reported_[location] & report_bit(kind, severity)) == 0;
}

void Worker::report(const Block& block, u32 location, Finding finding) {
  if (!is_news(finding.kind, finding.severity, location)) return;
  reported_[location] |= report_bit(finding.kind, finding.severity);
  finding.where = launch.kernel->locations[location];
  if (finding.severity == Severity::error && attempt.environment.options.stops_at_error)
    attempt.end_after(block.ordinal);
  findings.push_back({block.ordinal, std::move(finding)});
}

void Worker::fail(const Block& block, Fault fault) {
  attempt.record_fault(block.ordinal, fault);
  throw Abandon{};
}

void Worker::give_up(Warp& warp, const Op& op, const Unsupported& lack) {
  const std::string_view detail = lack.what();
  report(*warp.block, op.info->location,
         {.kind = FindingKind::unsupported,
          .message = fmt::format("the CPU device lacks the instruction {}{}", op.info->opcode,
                                 detail.empty() ? "" : fmt::format(" ({})", detail)),
          .cure = "This is no fault of the program. It needs a GPU, or another way to write this line."});
  fail(*warp.block, Fault::unsupported);
}

void print(Warp& warp, std::string_view text) {
  Worker& worker = warp.block->worker;
  if (worker.output_bytes > most_output_bytes) return;
  worker.output_bytes += text.size();
  if (worker.output.empty() || worker.output.back().ordinal != warp.block->ordinal)
    worker.output.push_back({warp.block->ordinal, {}});
  worker.output.back().item += text;
}

void halt(Warp& warp, const Op& op, u32 lane, Fault fault, FindingKind kind, std::string_view message,
          std::string_view cure) {
  Block& block = *warp.block;
  block.worker.report(block, op.info->location,
                      {.kind = kind,
                       .message = std::string(message),
                       .cure = std::string(cure),
                       .notes = {note_at(block, op, "in " + describe_thread(warp, lane))}});
  block.worker.fail(block, fault);
}

}  // namespace warpgrade::cpu_device
