#include "cpu_device/exec/traces.hpp"

#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

// Starting compiled code costs about as much as this many iterations in the interpreter.
constexpr s64 fewest_iterations = 3;
// The budget is looked at only afterwards.
constexpr s64 most_iterations = 1 << 14;

// A jit::Progression, over all lanes.
struct Range {
  __int128_t lowest;
  __int128_t highest;
  s64 step;
  u32 differing_bits;
  Pattern pattern;
};

// False unless the lanes share their high word and their step.
[[gnu::always_inline]] inline bool find_range(const Row* rows, bool wide, bool moves, Range& range) {
  if (wide && !on_rows.is_uniform(rows[1])) return false;
  if (moves && (!on_rows.is_uniform(rows[2]) || (wide && !on_rows.is_uniform(rows[3])))) return false;
  const RowSummary low = on_rows.summarise(rows[0]);
  const u64 high = wide ? u64{rows[1][0]} << 32 : 0;
  const s64 step = !moves ? 0
                   : wide ? static_cast<s64>(u64{rows[3][0]} << 32 | rows[2][0])
                          : static_cast<s32>(rows[2][0]);
  range = {high | low.lowest, high | low.highest, step, low.bits, low.pattern};
  return true;
}

// The number of iterations, from the first, in which `room` less what they have used up is not negative.
s64 iterations_within(__int128_t room, __int128_t used_by_each) {
  if (room < 0) return 0;
  if (used_by_each * most_iterations <= room) return most_iterations;
  return static_cast<s64>(static_cast<u64>(room) / static_cast<u64>(used_by_each)) + 1;
}

// Those that all lanes follow with another, and in which no progression wraps around.
s64 sure_iterations(const Warp& warp, const jit::LoopPlan& plan) {
  s64 iterations = most_iterations;
  const auto follow = [&](const jit::Progression& it) {
    Range range{};
    const __int128_t largest = it.wide ? ~u64{0} : ~u32{0};
    if (!find_range(&warp.rows[it.row], it.wide, true, range)) iterations = 0;
    iterations = std::min({iterations, iterations_within(range.lowest, -__int128_t{range.step}),
                           iterations_within(largest - range.highest, range.step)});
    return range;
  };
  Range lower = follow(plan.compared[0]);
  Range upper = follow(plan.compared[1]);
  for (const jit::Progression& widened : plan.widened) follow(widened);
  if (plan.goes_on_while == jit::LoopPlan::unequal && lower.lowest > upper.lowest) std::swap(lower, upper);
  const __int128_t room =
      upper.lowest - lower.highest - (plan.goes_on_while == jit::LoopPlan::at_most ? 0 : 1);
  return std::min(iterations, iterations_within(room, __int128_t{lower.step} - upper.step));
}

bool finds_poison(Warp& warp, jit::CompiledTrace& compiled, jit::Patterns patterns, jit::StreamBases streams,
                  s64 iterations) {
  const jit::Code::Function dry_run = compiled.body(patterns, true);
  if (dry_run == nullptr) return true;
  Row& largest = warp.rows[compiled.trace.spare_row];
  largest = {};
  while (iterations-- > 0) dry_run(warp.rows, &streams);
  return on_rows.lanes_within(largest, ~u32{0}, 1) != 0;
}

// Checks all that the trace will load in so many iterations, and announces it. Null if the handlers must do
// it.
[[gnu::always_inline]] inline jit::Code::Function open_streams(Warp& warp, jit::CompiledTrace& compiled,
                                                               bool moves, s64 iterations,
                                                               jit::StreamBases& streams) {
  Block& block = *warp.block;
  struct Span {
    Region* region;
    u32 begin;
    u32 end;
  };
  std::array<Span, jit::most_streams> spans;
  u32 span_count = 0;
  jit::Patterns patterns = 0;
  bool may_meet_poison = false;
  u32 number = 0;
  for (const jit::Stream& stream : compiled.trace.streams) {
    Range range;
    if (!find_range(&warp.rows[stream.row], stream.space == Space::global, moves, range)) return nullptr;
    const auto lowest = static_cast<u32>(range.lowest);
    Region* region = stream.space == Space::global ? block.memory.find(static_cast<u64>(range.lowest))
                                                   : block.shared_at(lowest + stream.lowest);
    if (region == nullptr || region->data == nullptr || range.step != static_cast<s32>(range.step))
      return nullptr;
    const s64 to_offset = s64{stream.lowest} - region->base;
    const s64 travel = range.step * (iterations - 1);
    const s64 begin = lowest + to_offset + std::min<s64>(travel, 0);
    const s64 end = static_cast<u32>(range.highest) + to_offset + stream.extent + std::max<s64>(travel, 0);
    if (begin < 0 || end > region->size ||
        ((begin | range.step | range.differing_bits) & (stream.alignment - 1)) != 0)
      return nullptr;
    const u8 interest = block.observers.interest_in(
        {block, block.kernel.instructions[stream.leader], warp.first_thread, all_lanes}, *region,
        Touch::read);
    if ((interest & ~(in_poison | in_span)) != 0) return nullptr;
    may_meet_poison |= (interest & in_poison) != 0 && !is_defined_below(*region, end);
    if ((interest & in_span) != 0)
      spans[span_count++] = {region, static_cast<u32>(begin), static_cast<u32>(end)};
    streams.bases[number] = reinterpret_cast<u64>(region->data) + to_offset;
    streams.steps[number] = range.step;
    patterns |= static_cast<u32>(range.pattern) << 2 * number++;
  }
  const jit::Code::Function body = compiled.body(patterns, false);
  if (body == nullptr || (may_meet_poison && finds_poison(warp, compiled, patterns, streams, iterations)))
    return nullptr;
  for (const Span& span : std::span(spans).first(span_count))
    block.observers.announce(ReadSpan{*span.region, span.begin, span.end});
  return body;
}

[[gnu::noinline]] bool run_with_streams(Warp& warp, const Op& op, const jit::CompiledTrace::Common& common) {
  Backoff& backoff = warp.block->backoffs[op.index];
  if (!backoff.is_due()) return false;
  if (common.probe != nullptr) common.probe(warp.rows, nullptr);
  jit::StreamBases streams;
  const jit::Code::Function body = open_streams(warp, *op.trace, false, 1, streams);
  if (body == nullptr) {
    backoff.failed();
    return false;
  }
  backoff.succeeded();
  body(warp.rows, &streams);
  return true;
}

[[gnu::noinline]] void run_trace_slowly(Warp& warp, const Op& op) {
  const Op* const ops = warp.block->program.ops.data();
  for (const Op *each = ops + op.index, *end = ops + op.trace->trace.end; each != end; ++each)
    each->run(warp, *each);
}

// One warp's way through a loop.
struct LoopRun {
  Warp* warp;
  jit::Code::Function body;
  jit::Code::Function move_inductions;
  u32 spare_row;
  u32 iterations;
  u32 stream_count;
  jit::StreamBases streams;

  bool prepare(Warp& runner, const BoundBasicBlock& basic_block) {
    warp = &runner;
    const jit::CompiledTrace::Common* common = basic_block.loop->common();
    Backoff& backoff = runner.block->backoffs[basic_block.first + basic_block.straight];
    if (common == nullptr || !backoff.is_due()) return false;
    const jit::Trace& trace = basic_block.loop->trace;
    common->probe(runner.rows, nullptr);
    iterations = sure_iterations(runner, trace.loop.value());
    body = iterations < fewest_iterations
               ? nullptr
               : open_streams(runner, *basic_block.loop, true, iterations, streams);
    body == nullptr ? backoff.failed() : backoff.succeeded();
    move_inductions = common->finish;
    spare_row = trace.spare_row;
    return body != nullptr;
  }

  u32 finish() const {
    warp->rows[spare_row].fill(iterations);
    move_inductions(warp->rows, nullptr);
    return iterations;
  }
};

}  // namespace

void run_trace(Warp& warp, const Op& op) {
  const jit::CompiledTrace::Common* common = warp.active == all_lanes ? op.trace->common() : nullptr;
  if (common != nullptr && common->finish != nullptr) return common->finish(warp.rows, nullptr);
  if (common == nullptr || !run_with_streams(warp, op, *common)) run_trace_slowly(warp, op);
}

u32 run_loop_alone(Warp& warp, u32 basic_block) {
  LoopRun run;
  if (!run.prepare(warp, warp.block->program.basic_blocks[basic_block])) return 0;
  for (u32 iteration = 0; iteration < run.iterations; ++iteration) run.body(warp.rows, &run.streams);
  return run.finish();
}

void run_loops_together(Block& block) {
  std::array<LoopRun, 32> all;
  u32 count = 0;
  u32 longest = 0;
  for (Warp& warp : block.warps) {
    if (warp.gathered && all[count].prepare(warp, block.program.basic_blocks[warp.ready.back().basic_block]))
      longest = std::max(longest, all[count++].iterations);
  }
  const std::span runs = std::span(all).first(count);
  for (u32 iteration = 0; iteration < longest; ++iteration) {
    for (LoopRun& run : runs) {
      if (iteration < run.iterations) run.body(run.warp->rows, &run.streams);
    }
  }
  for (const LoopRun& run : runs) run.warp->iterations_ahead = run.finish();
}

}  // namespace warpgrade::cpu_device
