#include "cpu_device/exec/traces.hpp"

#include "cpu_device/exec/worker.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

// Starting compiled code costs about as much as this many iterations in the interpreter.
constexpr s64 fewest_iterations = 3;
// The budget is looked at only afterwards.
constexpr s64 most_iterations = 1 << 14;

[[gnu::always_inline]] inline void run_on(std::span<Warp> warps, jit::Code::OnWarps code) {
  code(warps[0].rows, warps[0].block->program.rows * sizeof(Row), warps.size());
}

// A jit::Progression, over all lanes.
struct Range {
  __int128_t lowest;
  __int128_t highest;
  s64 step;
  u32 differing_bits;
  jit::Patterns pattern;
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
  range = {high | low.lowest, high | low.highest, step, low.bits, jit::pattern_of(low)};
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

// Finds the regions of all that the trace will load in so many iterations. False if some load may be at
// fault.
template <bool moves>
bool place_streams(Warp& warp, jit::CompiledTrace& compiled, s64 iterations, Placement& placement) {
  Block& block = *warp.block;
  placement.patterns = 0;
  u32 number = 0;
  for (const jit::AddressStream& stream : compiled.trace.streams) {
    Range range;
    if (!find_range(&warp.rows[stream.row], stream.space == Space::global, moves, range)) return false;
    const auto lowest = static_cast<u32>(range.lowest);
    Region* region = stream.space == Space::global ? block.memory.find(static_cast<u64>(range.lowest))
                                                   : block.shared_at(lowest + stream.lowest);
    if (region == nullptr || region->data == nullptr || range.step != static_cast<s32>(range.step))
      return false;
    const s64 to_offset = s64{stream.lowest} - region->base;
    const s64 travel = range.step * (iterations - 1);
    const s64 begin = lowest + to_offset + std::min<s64>(travel, 0);
    const s64 end = static_cast<u32>(range.highest) + to_offset + stream.extent + std::max<s64>(travel, 0);
    if (begin < 0 || end > region->size ||
        ((begin | range.step | range.differing_bits) & (stream.alignment - 1)) != 0)
      return false;
    placement.spans[number] = {region, static_cast<u32>(begin), static_cast<u32>(end)};
    placement.streams.bases[number] = reinterpret_cast<u64>(region->data) + to_offset;
    placement.streams.steps[number] = range.step;
    placement.patterns |= range.pattern << jit::pattern_bits * number++;
  }
  placement.body = compiled.body(placement.patterns, false);
  return placement.body != nullptr;
}

[[gnu::noinline]] bool finds_poison(Warp& warp, jit::CompiledTrace& compiled, const Placement& placement,
                                    s64 iterations) {
  const jit::Code::Function dry_run = compiled.body(placement.patterns, true);
  if (dry_run == nullptr) return true;
  jit::StreamBases streams = placement.streams;
  Row& largest = warp.rows[compiled.trace.spare_row];
  largest = {};
  while (iterations-- > 0) dry_run(warp.rows, &streams);
  return on_rows.lanes_within(largest, ~u32{0}, 1) != 0;
}

// Announces the loads, unless an observer needs more than compiled code can tell. Where memory is not all
// defined, it takes `dry_runs` iterations to rule out poison, and none will not do.
[[gnu::always_inline]] inline bool announce_streams(Warp& warp, jit::CompiledTrace& compiled,
                                                    const Placement& placement, s64 dry_runs) {
  Block& block = *warp.block;
  u32 told = 0;
  bool may_meet_poison = false;
  const Placement::Span* span = placement.spans.data();
  for (const jit::AddressStream& stream : compiled.trace.streams) {
    const u8 interest = block.observers.interest_in(
        {block, block.kernel.instructions[stream.leader], warp.first_thread, all_lanes}, *span->region,
        Touch::read);
    if ((interest & ~(in_poison | in_span)) != 0) return false;
    if ((interest & in_poison) != 0 && !is_defined_below(*span->region, span->end)) may_meet_poison = true;
    if ((interest & in_span) != 0) told |= 1U << (span - placement.spans.data());
    ++span;
  }
  if (may_meet_poison && (dry_runs == 0 || finds_poison(warp, compiled, placement, dry_runs))) return false;
  for (const u32 number : Lanes(told)) {
    const auto [region, begin, end] = placement.spans[number];
    block.observers.announce(ReadSpan{*region, begin, end});
  }
  return true;
}

[[gnu::noinline]] void run_trace_slowly(Warp& warp, const Op& op) {
  const Op* const ops = warp.block->program.ops.data();
  for (const Op *each = ops + op.index, *end = ops + op.trace->trace.end; each != end; ++each)
    each->run(warp, *each);
}

// A placement that has a body is still right.
[[gnu::always_inline]] inline void run_with_streams(Warp& warp, const Op& op, Placement& placement) {
  Backoff& backoff = warp.block->backoffs[op.index];
  if (warp.active != all_lanes || !op.trace->warm_up() || !backoff.is_due())
    return run_trace_slowly(warp, op);
  if (const jit::Code::OnWarps probe = op.trace->code().probe) run_on({&warp, 1}, probe);
  if ((placement.body == nullptr && !place_streams<false>(warp, *op.trace, 1, placement)) ||
      !announce_streams(warp, *op.trace, placement, 1)) {
    backoff.failed();
    return run_trace_slowly(warp, op);
  }
  backoff.succeeded();
  placement.body(warp.rows, &placement.streams);
}

Placement& fixed_placement(Block& block, std::size_t warp, const Op& op) {
  return block.placements[warp * block.program.fixed_traces + op.site];
}

// False until every warp has been placed.
bool place_whole_block(Block& block, const Op& op, Placement& whole) {
  Placement joint = fixed_placement(block, 0, op);
  for (std::size_t warp = 0; warp < block.warps.size(); ++warp) {
    const Placement& own = fixed_placement(block, warp, op);
    if (own.body == nullptr) return false;
    for (std::size_t stream = 0; stream < op.trace->trace.streams.size(); ++stream) {
      Placement::Span& span = joint.spans[stream];
      if (own.spans[stream].region != span.region) return false;
      span.begin = std::min(span.begin, own.spans[stream].begin);
      span.end = std::max(span.end, own.spans[stream].end);
    }
  }
  whole = joint;
  return true;
}

[[gnu::noinline]] void run_cold_trace(Warp& warp, const Op& op) {
  if (warp.active == all_lanes && op.trace->warm_up()) return run_on({&warp, 1}, op.trace->code().finish);
  run_trace_slowly(warp, op);
}

}  // namespace

void run_plain_trace(Warp& warp, const Op& op) {
  if (warp.active != all_lanes || !op.trace->is_ready()) return run_cold_trace(warp, op);
  run_on({&warp, 1}, op.trace->code().finish);
}

void run_loading_trace(Warp& warp, const Op& op) {
  Placement placement;
  run_with_streams(warp, op, placement);
}

void run_fixed_trace(Warp& warp, const Op& op) {
  run_with_streams(warp, op, fixed_placement(*warp.block, warp.first_thread / warp_size, op));
}

void run_plain_traces(Block& block, const Op& op) {
  if (!op.trace->is_ready()) {
    for (Warp& warp : block.warps) run_cold_trace(warp, op);
    return;
  }
  run_on(block.warps, op.trace->code().finish);
}

void run_fixed_traces(Block& block, const Op& op) {
  Placement& whole = fixed_placement(block, block.warps.size(), op);
  const bool together = (whole.body != nullptr || place_whole_block(block, op, whole)) &&
                        announce_streams(block.warps[0], *op.trace, whole, 0);
  if (together && op.trace->code().probe != nullptr) run_on(block.warps, op.trace->code().probe);
  Placement* own = &fixed_placement(block, 0, op);
  for (Warp& warp : block.warps) {
    together ? own->body(warp.rows, &own->streams) : run_fixed_trace(warp, op);
    own += block.program.fixed_traces;
  }
}

void skip_iterations(std::span<Warp> warps, u32 basic_block) {
  Block& block = *warps[0].block;
  const BoundBasicBlock& bound = block.program.basic_blocks[basic_block];
  jit::CompiledTrace& loop = *bound.loop;
  Backoff& backoff = block.backoffs[bound.first + bound.straight];
  if (!loop.warm_up() || !backoff.is_due()) return;

  s64 iterations = most_iterations;
  for (Warp& warp : warps) {
    run_on({&warp, 1}, loop.code().probe);
    iterations = std::min(iterations, sure_iterations(warp, loop.trace.loop.value()));
    if (iterations < fewest_iterations) return backoff.failed();
  }
  block.loop_placements.resize(block.warps.size());
  const std::span placements = std::span(block.loop_placements).first(warps.size());
  for (std::size_t i = 0; i < warps.size(); ++i) {
    // What is announced here is read either way.
    if (!place_streams<true>(warps[i], loop, iterations, placements[i]) ||
        !announce_streams(warps[i], loop, placements[i], iterations))
      return backoff.failed();
  }
  backoff.succeeded();

  for (s64 iteration = 0; iteration < iterations; ++iteration) {
    Warp* warp = warps.data();
    for (Placement& placement : placements) placement.body((warp++)->rows, &placement.streams);
  }
  for (Warp& warp : warps) warp.rows[loop.trace.spare_row].fill(iterations);
  run_on(warps, loop.code().finish);
  block.worker.count_iterations(warps, basic_block, iterations);
}

}  // namespace warpgrade::cpu_device
