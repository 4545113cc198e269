#include "cpu_device/exec/block.hpp"

#include <cstring>

#include "cpu_device/exec/attempt.hpp"

#include "cpu_device/isa/numbers.hpp"

namespace warpgrade::cpu_device {
namespace {

// So many rounds of nothing but polling warps, and other blocks get their turn.
constexpr u32 polling_rounds_per_turn = 16;

void fill_wide(Warp& warp, u32 row, u64 value) {
  warp.rows[row].fill(static_cast<u32>(value));
  warp.rows[row + 1].fill(static_cast<u32>(value >> 32));
}

}  // namespace

Block::Block(Worker& owner)
    : BlockContext(owner.attempt, owner.log),
      worker(owner),
      program(owner.attempt.program),
      warps(launch.warps()),
      placements(program.fixed_traces * (warps.size() + 1)),
      backoffs(program.traces.empty() ? 0 : kernel.instructions.size()),
      shared_count_(shared.size()),
      // One more row, for a vector instruction that takes the last register for a wide one.
      rows_(warps.size() * program.rows + 1),
      observers(owner.observers, lay_out_memory()) {
  for (u32 i = 0; i < warps.size(); ++i) {
    warps[i].rows = &rows_[std::size_t{i} * program.rows];
    warps[i].first_thread = i * warp_size;
    warps[i].block = this;
    fill_fixed_rows(warps[i]);
  }
}

BlockContext& Block::lay_out_memory() {
  u32 total = 0;
  for (u32 i = 0; i < shared.size(); ++i) {
    const SharedVariable& variable = kernel.shared_variables[i];
    shared[i].space = Space::shared;
    shared[i].name = variable.name;
    shared[i].base = address_map::shared_base(i);
    shared[i].size = variable.dynamic ? launch.dynamic_shared_bytes : variable.bytes;

    total += rounded_up(shared[i].size, 64);
  }
  local.space = Space::local;
  local.base = address_map::frame_base;
  constexpr u64 largest_raised_stack = 128 << 10;  // Each thread of each running block gets it.
  // A raised limit is for frames on a GPU, which are smaller than ours.
  constexpr u64 frame_growth = 4;
  const u64 raised = std::min<u64>(attempt.environment.limits.stack_bytes, largest_raised_stack);
  local.size = kernel.local_bytes +
               (kernel.may_recurse && raised > DeviceLimits{}.stack_bytes ? frame_growth * raised : 0);
  local_stride = rounded_up(local.size, 16);
  total += local_stride * warps.size() * warp_size;

  bytes_.resize((total + region_padding) / sizeof(Row) + 1);
  written_.resize(total / 8 + 1);
  u32 offset = 0;
  const auto place = [&](Region& region) {
    region.data = reinterpret_cast<std::byte*>(bytes_.data()) + offset;
    region.written = checks ? written_.data() + offset / 8 : nullptr;
    offset += rounded_up(region.size, 64);
  };
  for (Region& region : shared) place(region);
  place(local);
  for (u32 i = 0; i < shared.size(); ++i) {
    if (kernel.shared_variables[i].reserved) shared[i].written = nullptr;
  }
  return *this;
}

void Block::fill_fixed_rows(Warp& warp) const {
  for (const Kernel::Constant& constant : kernel.constants) fill_wide(warp, constant.row, constant.value);
  for (const Kernel::ParameterRow& parameter : kernel.parameter_rows) {
    u64 bits = 0;
    std::memcpy(&bits, &launch.parameters[parameter.offset], parameter.type.bytes());
    fill_wide(warp, parameter.row, parameter.type.is_signed() ? extend(bits, parameter.type) : bits);
  }
  for (const Kernel::SpecialRow& special : kernel.specials) fill_special_row(warp, special);
}

void Block::fill_special_row(Warp& warp, const Kernel::SpecialRow& special) const {
  const u32 multiprocessors = worker.attempt.environment.target.multiprocessors;
  const auto value_at = [&](u32 lane) -> u64 {
    const auto number = static_cast<u32>(special.which);
    if (special.which <= Special::thread_z)
      return coordinates_of(warp.first_thread + lane, launch.block)[number];
    if (special.which <= Special::block_z) return coordinates_of(index, launch.grid)[number % 3];
    if (special.which <= Special::block_size_z) return launch.block[number % 3];
    if (special.which <= Special::grid_size_z) return launch.grid[number % 3];
    switch (special.which) {
      case Special::lane: return lane;
      case Special::warp: return warp.first_thread / warp_size;
      case Special::lanes_equal: return u64{1} << lane;
      case Special::lanes_below: return low_bits(lane);
      case Special::lanes_up_to: return low_bits(lane + 1);
      case Special::lanes_above: return ~low_bits(lane + 1);
      case Special::lanes_from: return ~low_bits(lane);
      case Special::multiprocessor: return index % multiprocessors;
      case Special::multiprocessors: return multiprocessors;
      case Special::dynamic_shared_bytes: return launch.dynamic_shared_bytes;
      case Special::total_shared_bytes: return launch.dynamic_shared_bytes + kernel.static_shared_bytes;
      case Special::workspace_high: return launch.grid_workspace >> 32;
      default: return launch.grid_workspace;
    }
  };
  if (varies_by_block(special.which)) return warp.rows[special.row].fill(value_at(0));
  for (u32 lane = 0; lane < warp_size; ++lane) warp.rows[special.row][lane] = value_at(lane);
}

void Block::start(u64 position, u64 linear_index, bool alone) {
  ordinal = position;
  index = linear_index;
  counts_traffic = worker.attempt.order.counts_traffic(position);
  instructions = 0;
  slept = 0;
  lined_up = may_line_up = !counts_traffic && position < worker.attempt.lockstep_end;
  live_threads = launch.threads();
  std::memset(static_cast<void*>(bytes_.data()), memory.fresh_byte(), bytes_.size() * sizeof(Row));
  std::ranges::fill(written_, 0);
  for (Region& region : shared) region.defined_bytes.store(0, std::memory_order_relaxed);
  observers.announce(BlockBegins{alone});
  for (Barrier& barrier : std::span(barriers_).first(barriers_used_)) {
    if (barrier.arrived != 0) barrier = {};
  }
  for (const Kernel::SpecialRow& special : kernel.specials) {
    if (!varies_by_block(special.which)) continue;
    fill_special_row(warps[0], special);
    for (Warp& warp : warps) warp.rows[special.row] = warps[0].rows[special.row];
  }
  for (Warp& warp : warps) {
    warp.live = low_bits(std::min(warp_size, live_threads - warp.first_thread));
    warp.ready.assign(1, {kernel.functions[0].entry, warp.live});
    warp.polled = warp.awaits_phase = false;
    warp.polling_rounds = 0;
    warp.pending_copies.clear();
    if (!kernel.undefined_rows.empty()) warp.set_lanes = {};
    if (kernel.local_bytes != 0) fill_wide(warp, kernel.frame_row, address_map::frame_base);
    for (const u16 row : kernel.undefined_rows) warp.rows[row].fill(memory.fresh_word());
    if (kernel.functions.size() > 1) {
      warp.call_stacks = {};
      warp.stack_bytes = {};
    }
  }
}

bool Block::run() {
  for (u32 polling_rounds = 0; polling_rounds < polling_rounds_per_turn;) {
    const Round round = run_round(*this);
    if (live_threads == 0) {
      observers.announce(BlockEnds{});
      return true;
    }
    if (!round.ran) break_deadlock();

    // Warps that poll an mbarrier are waiting for each other.
    const bool progressed = std::exchange(phase_completed, false) && !kernel.waits_for_blocks;
    if (round.polled && !progressed) ++polling_rounds;
  }
  return false;
}

}  // namespace warpgrade::cpu_device
