#include "cpu_device/exec/access.hpp"

#include "cpu_device/checks/bounds.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

Region* region_at(Block& block, Space space, u64 address) {
  if (space == Space::local) return &block.local;
  if (space == Space::param) return &block.worker.parameters;
  if (space != Space::shared) return block.memory.find(address);
  return block.shared_at(address);
}

// The address bits that choose the region.
u64 region_bits(Space named, Space actual) {
  const u64 upper =
      named == Space::shared || named == Space::local || named == Space::param ? 0 : ~u64{0} << 32;
  return actual == Space::shared ? upper | ~u32{0} << address_map::shared_shift : upper;
}

}  // namespace

Request request_of(const Warp& warp, const Op& op, u32 argument) {
  const Instruction& instruction = *op.info;
  const Value base = instruction.arguments[argument];
  // Row 0 is all zeros.
  const Row& low = warp.rows[base.row];
  const Row& high = warp.rows[base.wide ? base.row + 1 : 0];
  Request request{.space = instruction.space, .lanes = warp.active, .bytes = instruction.bytes};
  for (u32 lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = (u64{high[lane]} << 32 | low[lane]) + instruction.offset[argument];
  return request;
}

void announce_request(Warp& warp, const Op& op, Space space, u32 argument) {
  Request request = request_of(warp, op, argument);
  request.space = space;
  warp.block->observers.announce(Requested{execution_of(warp, op, request.lanes), request});
}

void announce_poison(Warp& warp, const Access& access, Mask suspects, bool settled) {
  // Data often has -1 in it.
  if (settled && access.bytes >= sizeof(u32) && access.region.space != Space::local &&
      is_defined_below(access.region, on_rows.summarise(access.offsets).highest + access.bytes))
    return;
  for (const u32 lane : Lanes(lanes_that_count(warp, access.instruction, suspects)))
    warp.block->observers.announce(PoisonRead{access, lane});
}

std::optional<Access> resolve(Warp& warp, const Op& op, const Request& request, Touch touch, Mask& rest) {
  Block& block = *warp.block;
  const u32 first_lane = std::countr_zero(rest);
  const u64 first = request.addresses[first_lane];
  const Space space = request.space == Space::generic ? address_map::space_of(first >> 32) : request.space;
  Region* region = region_at(block, space, first);
  if (region == nullptr) report_wild_address(execution_of(warp, op, rest), first_lane, space, first, touch);

  std::optional<Access> found(std::in_place, execution_of(warp, op, 0), *region, touch, request.bytes);
  Access& access = *found;
  const u32 size = region->data == nullptr ? 0 : region->size;
  const Mask same = rest & on_rows.lanes_sharing(request.addresses, first, region_bits(request.space, space));
  const Mask bad =
      ~on_rows.find_offsets(request.addresses, region->base, size, request.bytes, access.offsets);
  rest &= ~same;
  for (const u32 lane : Lanes(same & bad)) report_bad_offset(access, lane);
  access.lanes = same & ~bad;

  if (request.space == Space::generic && space != Space::global) {
    LaunchCounters::InstructionCounts& counts = block.worker.counters.instructions[op.index];
    (space == Space::shared ? counts.shared_threads : counts.local_threads) += std::popcount(same);
  }
  if (space == Space::local) {
    for (const u32 lane : Lanes(access.lanes))
      access.offsets[lane] += (warp.first_thread + lane) * block.local_stride;
  }
  if (access.lanes == 0) found.reset();
  return found;
}

void load(Warp& warp, const Op& op, const Request& request, LaneBytes& data) {
  const u32 probe = static_cast<u32>(low_bits(8 * std::min(request.bytes, 4U)));
  const Mask served =
      visit_memory(warp, op, request, Touch::read, [&](const Access& access, u32 lane, const Region& region) {
        std::array<u32, 4> words{};
        copy_access(words.data(), region.data + access.offsets[lane], request.bytes);
        std::memcpy(data[lane].data(), words.data(), sizeof words);
        bool suspect = (words[0] & probe) == probe;
        for (u32 word = 1; word < request.bytes / 4; ++word) suspect |= words[word] == ~u32{0};
        if (suspect && lanes_that_count(warp, *op.info, Mask{1} << lane) != 0)
          warp.block->observers.announce(PoisonRead{access, lane});
      });
  for (const u32 lane : Lanes(request.lanes & ~served))
    data[lane].fill(std::byte{warp.block->memory.fresh_byte()});
}

void store_as(Warp& warp, const Op& op, const Request& request, Touch touch, const LaneBytes& data) {
  const u64 own_bits = low_bits(8 * request.bytes);
  visit_memory(warp, op, request, touch, [&](const Access& access, u32 lane, Region& region) {
    copy_access(region.data + access.offsets[lane], data[lane].data(), request.bytes);
    const auto halves = std::bit_cast<std::array<u64, 2>>(data[lane]);
    if (holds_poison_byte(halves[0] & own_bits) || (request.bytes == 16 && holds_poison_byte(halves[1]))) {
      mark_written(access.region, access.offsets[lane], request.bytes);
    }
  });
}

void store(Warp& warp, const Op& op, const Request& request, const LaneBytes& data) {
  store_as(warp, op, request, Touch::write, data);
}

}  // namespace warpgrade::cpu_device
