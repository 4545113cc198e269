#include "cpu_device/counters/traffic.hpp"

#include "cpu_device/ir/tensor_plan.hpp"

namespace warpgrade::cpu_device {

TrafficCounter::TrafficCounter(const Launch& launch, const DeviceMemory& memory)
    : memory_(memory),
      block_width_(launch.block[0]),
      traffic_(launch.kernel->instructions.size()),
      joined_(join_shared_accesses(*launch.kernel)),
      unrolled_(loads_unrolled_by_ptxas(*launch.kernel)),
      sites_(joined_.size()),
      recent_(launch.warps()) {}

void TrafficCounter::observe(u64 block, u32 warp, const Instruction& instruction, const Request& request) {
  const JoinedAccess& joined = joined_[instruction.index];
  if (request.lanes == 0 || (joined.bytes != 0 && joined.leader != instruction.index)) return;
  if (std::exchange(block_, block) != block) recent_.begin_block();
  warp_ = warp;

  Site& site = sites_[instruction.index];
  if (std::exchange(site.block, block) != block) site = {.block = block};
  if ((site.warps >> warp & 1) == 0) {
    site.is_new_warp = true;
    traffic_[instruction.index].warps_involved += 1;
  }
  site.warps |= Mask{1} << warp;

  Space space = request.space;
  if (space == Space::generic)
    space = address_map::space_of(request.addresses[std::countr_zero(request.lanes)] >> 32);
  if (instruction.form.has("param")) space = Space::param;  // A call's arguments travel in registers.

  if (joined.bytes != 0) {
    Request wide = request;
    wide.bytes = joined.bytes;
    for (u64& address : wide.addresses) address &= ~u64{joined.bytes - 1};
    unrolled_[instruction.index] ? count_unrolled(instruction, wide) : count(instruction, wide, space);
  } else if (unrolled_[instruction.index]) {
    count_unrolled(instruction, request);
  } else if (instruction.tensor && instruction.form.has("load store") &&
             instruction.tensor->chunks_per_line <= 4) {
    count_fragment(instruction, request, space);
  } else {
    count(instruction, request, space);
  }
}

// The iterations that go along 16 aligned bytes make one request.
void TrafficCounter::count_unrolled(const Instruction& instruction, const Request& request) {
  constexpr u32 joined_bytes = 16;
  Site& site = sites_[instruction.index];
  const auto first = static_cast<u32>(request.addresses[std::countr_zero(request.lanes)]);
  site.steps_by_word |= first - std::exchange(site.last_addresses[warp_], first) == request.bytes;
  u64 differences = 0;
  for (const u32 lane : Lanes(request.lanes)) differences |= request.addresses[lane] ^ first;
  if (!site.steps_by_word || differences % joined_bytes != 0)
    return count(instruction, request, Space::shared);
  if (first % joined_bytes == 0)
    count(instruction, {request.space, request.lanes, joined_bytes, request.addresses}, Space::shared);
}

// The hardware moves a fragment in pieces of eight rows by 16 bytes. Only shared memory takes four at once.
void TrafficCounter::count_fragment(const Instruction& instruction, const Request& request, Space space) {
  constexpr u32 rows = 8;
  const u32 across = instruction.tensor->chunks_per_line;
  Request turned{.lanes = 0, .bytes = request.bytes};
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const u32 piece = lane / rows;
    const u32 source = (piece / across * rows + lane % rows) * across + piece % across;
    turned.addresses[lane] = request.addresses[source];
    turned.lanes |= (request.lanes >> source & 1) << lane;
  }
  if (space == Space::shared) return count(instruction, turned, space);
  const Mask lanes = turned.lanes;
  for (u32 first = 0; first < warp_size; first += rows) {
    turned.lanes = lanes & Mask{0xFF} << first;
    if (turned.lanes != 0) count(instruction, turned, space);
  }
}

void TrafficCounter::count(const Instruction& instruction, const Request& request, Space space) {
  Traffic& traffic = traffic_[instruction.index];
  traffic.space = leading_space(traffic.space, space);
  if (space == Space::local) return count_local(instruction, request);

  // A cp.async reads global memory and writes shared memory in one request.
  const bool copy = instruction.touch() == Touch::async_write;
  const BankUse use = sites_[instruction.index].banks.of(
      request, instruction.touch() == Touch::atomic && space == Space::shared);
  if (!copy || space == Space::shared) {
    const bool word_by_word = space == Space::constant || space == Space::param;
    traffic.requests += 1;
    traffic.wavefronts += word_by_word ? use.distinct_bytes / request.bytes : use.wavefronts;
    traffic.ideal_wavefronts += use.ideal_wavefronts;
    if (std::exchange(sites_[instruction.index].is_new_warp, false))
      note_example(instruction, request, space);
  }
  if (space != Space::global) return;
  traffic.distinct_bytes += use.distinct_bytes;
  count_global(instruction, request);
}

void TrafficCounter::note_example(const Instruction& instruction, const Request& request, Space space) {
  Traffic& traffic = traffic_[instruction.index];
  ExampleRequest& example = traffic.example;
  const bool is_shared = space == Space::shared;
  const u64 first = request.addresses[std::countr_zero(request.lanes)];
  const Allocation* buffer = is_shared ? nullptr : memory_.find(first);
  const u32 variable = static_cast<u32>(first) >> address_map::shared_shift;
  const u32 base = is_shared ? address_map::shared_base(variable) : buffer != nullptr ? buffer->base : 0;
  if (warp_ == 0 && block_ < example.block) {
    example = {.block = block_, .lanes = request.lanes, .bytes = request.bytes};
    for (const u32 lane : Lanes(request.lanes)) example.offsets[lane] = request.addresses[lane] - base;
  }
  if (is_shared && instruction.touch() != Touch::async_write)
    traffic.buffer = std::max(traffic.buffer, variable);
  const u32 lane_below = block_width_ % warp_size;
  if (block_ == example.block && warp_ == block_width_ / warp_size &&
      (example.lanes & request.lanes >> lane_below & 1) != 0)
    example.step_in_y = static_cast<s32>(request.addresses[lane_below] - base - example.offsets[0]);
}

// The threads' local memories are interleaved word by word.
void TrafficCounter::count_local(const Instruction& instruction, const Request& request) {
  Request interleaved{.lanes = request.lanes, .bytes = 4};
  for (u32 lane = 0; lane < warp_size; ++lane)
    interleaved.addresses[lane] = (request.addresses[lane] / 4 * warp_size + lane) * 4;
  const Sectors sectors = sectors_of(interleaved);
  const u64 words = std::max(1U, request.bytes / 4);
  Traffic& traffic = traffic_[instruction.index];
  traffic.requests += 1;
  traffic.sectors += words * sectors.count;
  traffic.cache_lines += words * sectors.cache_lines;
  traffic.wavefronts += words;
  traffic.ideal_wavefronts += words;
}

void TrafficCounter::count_global(const Instruction& instruction, const Request& request) {
  Traffic& traffic = traffic_[instruction.index];
  const Sectors sectors = sectors_of(request);
  traffic.sectors += sectors.count;
  traffic.cache_lines += sectors.cache_lines;
  const u64 address = request.addresses[std::countr_zero(request.lanes)];
  if (const Allocation* buffer = memory_.find(address); buffer != nullptr && address >> 32 > traffic.buffer) {
    traffic.buffer = address >> 32;
    traffic.buffer_bytes = buffer->size;
    traffic.on_host = buffer->kind == Allocation::pinned;
  }

  const Touch touch = instruction.touch();
  if (touch != Touch::write && touch != Touch::atomic) {
    const RecentSectors::Outcome outcome = recent_.load(warp_, sectors);
    traffic.new_sectors += outcome.new_sectors;
    traffic.waiting_requests += outcome.waits ? 1 : 0;
  }
  if (touch != Touch::atomic) return;
  traffic.atomic_turns += atomic_turns(request);
  for (const u32 lane : Lanes(request.lanes)) {
    traffic.lowest = std::min(traffic.lowest, request.addresses[lane]);
    traffic.highest = std::max(traffic.highest, request.addresses[lane]);
  }
}

void TrafficObserver::on(const Requested& event) {
  const BlockContext& block = event.block;
  if (!block.counts_traffic) return;
  if (!worker_.counter) worker_.counter = std::make_unique<TrafficCounter>(block.launch, block.memory);
  worker_.counter->observe(block.ordinal, event.warp(), event.instruction, event.request);
}

}  // namespace warpgrade::cpu_device
