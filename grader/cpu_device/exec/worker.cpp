#include "cpu_device/exec/worker.hpp"

#include <fmt/format.h>

#include "cpu_device/events/wording.hpp"
#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/exec/services.hpp"

namespace warpgrade::cpu_device {
namespace {

// Between two looks at the budget, and at whether another block has ended the launch.
constexpr u64 slice_instructions = 1 << 16;
// Starting a block takes time too, so the budget also bounds a huge grid that does nothing.
constexpr u64 instructions_to_start_a_warp = 4;

}  // namespace

Worker::Worker(Attempt& owner, bool leads)
    : attempt(owner),
      leads(leads),
      launch(owner.launch),
      observers(owner.observers),
      parameter_bytes_(launch.parameters),
      weight_mask_(owner.environment.options.weighs_slow_instructions ? ~u32{0} : 0) {
  parameter_bytes_.resize(parameter_bytes_.size() + region_padding);
  parameters.data = parameter_bytes_.data();
  parameters.base = address_map::frame_base;
  parameters.size = launch.parameters.size();
  parameters.space = Space::param;
  counters.basic_blocks.resize(launch.kernel->basic_blocks.size());
  counters.instructions.resize(launch.kernel->instructions.size());
}

u64 Worker::run_chunk(u64 begin, u64 end) {
  slice_ = 0;
  slice_end_ = 0;
  start_slice();
  try {
    run_blocks(begin, end);
  } catch (const BlockAborted&) {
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

      idle_block_->start(begin, attempt.order.block_at(begin), waiting.empty());
      ++counters.blocks;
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
    for (LaunchCounters::BasicBlockCounts& counts : counters.basic_blocks)
      counts.warps_with_traffic -= counts.warps;
  }
  try {
    const bool finished = block.run();
    end_turn(block);
    if (finished) counters.note_block(block.instructions);
    return finished;
  } catch (const BlockAborted&) {
    end_turn(block);
    counters.note_block(block.instructions);
    throw;
  }
}

void Worker::end_turn(Block& block) {
  block.instructions += instructions_in_chunk() - turn_start_;
  if (!attempt.order.counts_traffic(block.ordinal)) return;
  for (LaunchCounters::BasicBlockCounts& counts : counters.basic_blocks)
    counts.warps_with_traffic += counts.warps;
}

void Worker::start_slice() {
  const u64 done = instructions_in_chunk();
  slice_ = static_cast<s64>(std::min(slice_instructions, attempt.environment.instruction_budget - done));
  slice_end_ = done + slice_;
}

void Worker::check_budget(Warp& warp, const Op& op) {
  if (attempt.is_cancelled(warp.block->ordinal)) throw BlockAborted{};
  const LaunchEnvironment& environment = attempt.environment;
  const u64 by_block = launch.kernel->draws_work && !environment.choice.sampling
                           ? 0
                           : warp.block->instructions + instructions_in_chunk() - turn_start_;
  if (instructions_in_chunk() > environment.instruction_budget ||
      by_block > environment.options.block_budget) {
    warp.block->in_lockstep = false;  // Any warp will do, and a second attempt would take as long again.
    warp.block->report(op.info->location,
                       budget_finding(attempt, describe_thread(execution_of(warp, op, warp.active),
                                                               std::countr_zero(warp.active))));
    warp.block->fail(Fault::timeout);
  }
  if (leads && environment.progress != nullptr) {
    environment.progress->store(static_cast<float>(warp.block->ordinal) / static_cast<float>(launch.blocks()),
                                std::memory_order_relaxed);
  }
  attempt.start_helpers(*this);
  start_slice();
}

void Worker::count_iterations(std::span<Warp> warps, u32 basic_block, u32 iterations) {
  const Program& program = warps[0].block->program;
  const s64 cost = cost_of(program.basic_blocks[basic_block], warp_size) * std::ssize(warps);
  LaunchCounters::BasicBlockCounts& counts = counters.basic_blocks[basic_block];
  while (iterations > 0) {
    const u32 some = iterations * cost <= slice_ ? iterations : std::max<s64>(slice_, 0) / cost + 1;
    counts.warps += some * warps.size();
    counts.threads += some * warps.size() * warp_size;
    iterations -= some;
    if ((slice_ -= some * cost) < 0)
      check_budget(warps[0], program.ops[program.basic_blocks[basic_block].first]);
  }
}

void Worker::report_unsupported(Warp& warp, const Op& op, const Unsupported& lack) {
  const std::string_view detail = lack.what();
  warp.block->report(op.info->location,
                     {.kind = FindingKind::unsupported,
                      .message = fmt::format("the CPU device lacks the instruction {}{}", op.info->text,
                                             detail.empty() ? "" : fmt::format(" ({})", detail)),
                      .cure = "This is a limit of the grader, not a mistake in your program. Run it on a "
                              "GPU, or write this line another way."});
  warp.block->fail(Fault::unsupported);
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
  halt(execution_of(warp, op, warp.active), lane, fault, kind, message, cure);
}

}  // namespace warpgrade::cpu_device
