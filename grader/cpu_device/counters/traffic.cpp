#include "cpu_device/counters/traffic.hpp"

#include "cpu_device/exec/worker.hpp"
#include "cpu_device/isa/tensor_plan.hpp"

namespace warpgrade::cpu_device {

TrafficCounter::TrafficCounter(const Launch& launch, const DeviceMemory& memory, Tally& tally)
    : memory_(memory),
      tally_(tally),
      joined_(join_shared_accesses(*launch.kernel)),
      sites_(joined_.size()),
      recent_(launch.warps()) {
  tally.traffic.resize(sites_.size());
}

void TrafficCounter::observe(u64 block, u32 warp, const Op& op, const Request& request) {
  const JoinedAccess& joined = joined_[op.index];
  if (request.lanes == 0 || (joined.bytes != 0 && joined.leader != op.index)) return;
  if (std::exchange(block_, block) != block) recent_.begin_block();
  warp_ = warp;

  Site& site = sites_[op.index];
  if (std::exchange(site.block, block) != block) site.warps = 0;
  tally_.traffic[op.index].warps_involved += (site.warps >> warp & 1) ^ 1;
  site.warps |= Mask{1} << warp;

  Space space = request.space;
  if (space == Space::generic)
    space = address_map::space_of(request.addresses[std::countr_zero(request.lanes)] >> 32);
  if (op.info->form.has("param")) space = Space::param;  // A call's arguments travel in registers.

  if (joined.bytes != 0) {
    Request wide = request;
    wide.bytes = joined.bytes;
    for (u64& address : wide.addresses) address &= ~u64{joined.bytes - 1};
    count(op, wide, space);
  } else if (op.info->tensor && op.info->form.has("load store") && op.info->tensor->chunks_per_line <= 4) {
    count_fragment(op, request, space);
  } else {
    count(op, request, space);
  }
}

// The hardware moves a fragment in pieces of eight rows by 16 bytes. Only shared memory takes four at once.
void TrafficCounter::count_fragment(const Op& op, const Request& request, Space space) {
  constexpr u32 rows = 8;
  const u32 across = op.info->tensor->chunks_per_line;
  Request turned{.lanes = 0, .bytes = request.bytes};
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const u32 piece = lane / rows;
    const u32 source = (piece / across * rows + lane % rows) * across + piece % across;
    turned.addresses[lane] = request.addresses[source];
    turned.lanes |= (request.lanes >> source & 1) << lane;
  }
  if (space == Space::shared) return count(op, turned, space);
  const Mask lanes = turned.lanes;
  for (u32 first = 0; first < warp_size; first += rows) {
    turned.lanes = lanes & Mask{0xFF} << first;
    if (turned.lanes != 0) count(op, turned, space);
  }
}

void TrafficCounter::count(const Op& op, const Request& request, Space space) {
  Traffic& traffic = tally_.traffic[op.index];
  traffic.space = leading_space(traffic.space, space);
  if (space == Space::local) return count_local(op, request);

  // A cp.async reads global memory and writes shared memory in one request.
  const bool copy = op.info->touch == Touch::async_write;
  const BankUse use =
      sites_[op.index].banks.of(request, op.info->touch == Touch::atomic && space == Space::shared);
  if (!copy || space == Space::shared) {
    const bool word_by_word = space == Space::constant || space == Space::param;
    traffic.requests += 1;
    traffic.wavefronts += word_by_word ? use.distinct_bytes / request.bytes : use.wavefronts;
    traffic.ideal_wavefronts += use.ideal_wavefronts;
  }
  if (space != Space::global) return;
  traffic.distinct_bytes += use.distinct_bytes;
  count_global(op, request);
}

// The threads' local memories are interleaved word by word.
void TrafficCounter::count_local(const Op& op, const Request& request) {
  Request interleaved{.lanes = request.lanes, .bytes = 4};
  for (u32 lane = 0; lane < warp_size; ++lane)
    interleaved.addresses[lane] = (request.addresses[lane] / 4 * warp_size + lane) * 4;
  const Sectors sectors = sectors_of(interleaved);
  const u64 words = std::max(1U, request.bytes / 4);
  Traffic& traffic = tally_.traffic[op.index];
  traffic.requests += 1;
  traffic.sectors += words * sectors.count;
  traffic.cache_lines += words * sectors.cache_lines;
  traffic.wavefronts += words;
  traffic.ideal_wavefronts += words;
}

void TrafficCounter::count_global(const Op& op, const Request& request) {
  Traffic& traffic = tally_.traffic[op.index];
  const Sectors sectors = sectors_of(request);
  traffic.sectors += sectors.count;
  traffic.cache_lines += sectors.cache_lines;
  const u64 address = request.addresses[std::countr_zero(request.lanes)];
  if (const Allocation* buffer = memory_.find(address); buffer != nullptr && address >> 32 > traffic.buffer) {
    traffic.buffer = address >> 32;
    traffic.buffer_bytes = buffer->size;
    traffic.on_host = buffer->kind == Allocation::pinned;
  }

  const Touch touch = op.info->touch;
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

void observe_traffic(Warp& warp, const Op& op, const Request& request) {
  Worker& worker = warp.block->worker;
  if (!worker.traffic)
    worker.traffic = std::make_unique<TrafficCounter>(worker.launch, warp.block->memory, worker.tally);
  worker.traffic->observe(warp.block->ordinal, warp.first_thread / warp_size, op, request);
}

}  // namespace warpgrade::cpu_device
