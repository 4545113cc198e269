#pragma once

#include "cpu_device/exec/access.hpp"
#include "cpu_device/lanes/vectors.hpp"

// What the vector loads and stores share. They take accesses that stay within one region, and leave anything
// else, and any fault of an address, to the general handlers.
namespace warpgrade::cpu_device::simd {
namespace {

template <Space space>
[[gnu::always_inline]] inline Region* region_at(Block& block, u32 low, u32 high) {
  const Space actual = space == Space::generic ? address_map::space_of(high) : space;
  if (actual == Space::local) return &block.local;
  Region* region = actual == Space::global   ? block.memory.find(u64{high} << 32)
                   : actual == Space::shared ? block.shared_at(low)
                                             : nullptr;
  // This lets the compiler drop what the observers do for other spaces.
  if (region != nullptr && region->space != actual) __builtin_unreachable();
  return region;
}

// How far the warp's first address has moved since its last load here.
[[gnu::always_inline]] inline s32 stride_at(Warp& warp, u32 site, u32 address) {
  return static_cast<s32>(address -
                          std::exchange(warp.last_addresses[site % warp.last_addresses.size()], address));
}

// Asks the processor for what this warp will read here next, if it keeps its stride. Each warp's loads are
// too far apart in time for the processor to see that itself.
[[gnu::always_inline]] inline void prefetch_next(Warp& warp, u32 site, const Region& region,
                                                 const Row& address, s64 offset, u32 lanes_apart) {
  const u64 origin =
      reinterpret_cast<u64>(region.data) - region.base + offset + stride_at(warp, site, address[0]);
#pragma GCC unroll 8
  for (u32 lane = 0; lane < warp_size; lane += lanes_apart)
    __builtin_prefetch(reinterpret_cast<const void*>(origin + address[lane]), 0, 2);
}

// The commonest access: a whole warp, with words that lie side by side in each vector.
template <Space space>
struct Runs {
  // Chooses the region by the warp's first lane. False if there is none.
  [[gnu::always_inline]] bool choose_region(const Warp& warp, const Op& op) {
    const Row* address = &warp.operand(op, 0);
    high = space == Space::global ? address[1][0] : 0;
    region = region_at<space>(*warp.block, address[0][0] + op.offset, high);
    if (warp.active != all_lanes || region == nullptr || (space == Space::global && region->data == nullptr))
      return false;
    data = region->data;
    to_offset = op.offset - region->base;
    words = region->size / 4;
    return true;
  }

  // True if a whole warp's addresses are such runs, aligned and within the region.
  [[gnu::always_inline]] bool fit(const Row* address) {
    U mismatches{};
    // Rotating makes a misaligned offset a huge one.
    u32 furthest = 0;
    for_each_part([&](u32 part) {
      mismatches |= (vectors_of(address[0])[part] - 4 * lane_numbers()) ^ first_of_part(address[0], part);
      if (space == Space::global) mismatches |= vectors_of(address[1])[part] ^ high;
      starts[part] = address[0][std::size_t{part} * width] + to_offset;
      furthest = std::max(furthest, std::rotr(starts[part], 2));
    });
    return !any_bits(mismatches) && u64{furthest} + width <= words;
  }

  [[gnu::always_inline]] Access access(const Warp& warp, const Op& op, Touch touch) const {
    Row offsets;
    for_each_part(
        [&](u32 part) { vectors_of(offsets)[part] = vectors_of(warp.operand(op, 0))[part] + to_offset; });
    u32 gaps = 0;
    for_each_part([&](u32 part) { gaps |= starts[part] - starts[0] - part * u32{sizeof(U)}; });
    return {execution_of(warp, op, all_lanes), *region, touch, 4, Pattern::consecutive, offsets, gaps == 0};
  }

  std::byte* data = nullptr;
  u32 high = 0;
  u32 to_offset = 0;
  u32 words = 0;
  Region* region;
  std::array<u32, parts> starts;
};

// One instruction's access to one region.
template <Space space, Touch touch>
class RegionAccess {
 public:
  [[gnu::always_inline]] RegionAccess(Warp& warp, const Op& op, u32 bytes, Mask lanes)
      : warp_(warp), op_(op), bytes_(bytes), lanes_(lanes) {}

  // True if the lanes' addresses plus `displacement` are aligned and within one region, and no observer wants
  // the values. Idle lanes get an active one's offset.
  [[gnu::always_inline]] bool locate(const Row* address, s32 displacement) {
    constexpr bool wide = space == Space::global || space == Space::generic;
    Block& block = *warp_.block;
    const u32 first = __builtin_ctz(lanes_);
    const u32 low = address[0][first] + displacement;
    const u32 high = wide ? address[1][first] : 0;
    Region* found = region_at<space>(block, low, high);
    if (found == nullptr || found->data == nullptr || found->size < bytes_) return false;

    U furthest{};
    U mismatches{};
    const bool is_local = space == Space::local || (space == Space::generic && found == &block.local);
    for_each_part([&](u32 part) {
      U offset = vectors_of(address[0])[part] + (displacement - found->base);
      U upper = wide ? vectors_of(address[1])[part] ^ high : U{};
      if (lanes_ != all_lanes) {
        offset = blend(lanes_ >> part * width, offset, splat(low - found->base));
        upper = blend(lanes_ >> part * width, upper, U{});
      }
      furthest = larger(furthest, offset);
      mismatches |= upper | (offset & (bytes_ - 1));
      if (is_local) offset += (warp_.first_thread + part * width + lane_numbers()) * block.local_stride;
      offsets[part] = offset;
    });
    return (nonzero_lanes(mismatches) | lanes_at_least(furthest, splat(found->size - bytes_ + 1))) == 0 &&
           accept(*found);
  }

  // For a caller that fills in and checks the offsets itself.
  [[gnu::always_inline]] bool accept(Region& found) {
    region = &found;
    interest = warp_.block->observers.interest_in(execution_of(warp_, op_, lanes_), found, touch);
    return (interest & in_values) == 0;
  }

  // It comes before any byte moves, and after it there is no way back to the general handler.
  [[gnu::always_inline]] void announce(u32 address_argument = 0) const {
    Block& block = *warp_.block;
    if ((interest & in_requests) != 0)
      announce_request(warp_, op_, address_argument == 0 ? op_.info->space : space, address_argument);
    if ((interest & in_addresses) != 0) {
      block.observers.announce(access());
    } else if ((interest & in_span) != 0) {
      block.observers.announce(
          ReadSpan{*region, over_lanes(offsets, smaller), over_lanes(offsets, larger) + bytes_});
    }
    if (space != Space::generic || region->space == Space::global || op_.info->space != Space::generic)
      return;
    LaunchCounters::InstructionCounts& counts = block.worker.counters.instructions[op_.index];
    (region->space == Space::shared ? counts.shared_threads : counts.local_threads) +=
        __builtin_popcount(lanes_);
  }

  // Some of the suspects have read what looks like poison.
  [[gnu::always_inline]] void announce_poison(Mask suspects) const {
    if ((interest & in_poison) != 0)
      cpu_device::announce_poison(warp_, access(), suspects & lanes_, (interest & in_addresses) == 0);
  }

  [[gnu::always_inline]] Access access() const {
    return {execution_of(warp_, op_, lanes_), *region, touch, bytes_, pattern, offset_row()};
  }

  Vectors offsets;

  Region* region = nullptr;
  u8 interest = in_nothing;
  Pattern pattern = Pattern::scattered;

 private:
  [[gnu::always_inline]] Row offset_row() const {
    Row row;
    for_each_part([&](u32 part) { vectors_of(row)[part] = offsets[part]; });
    return row;
  }

  Warp& warp_;
  const Op& op_;
  u32 bytes_;
  Mask lanes_;
};

}  // namespace

}  // namespace warpgrade::cpu_device::simd
