#include "cpu_device/lanes/vectors.hpp"
#include "cpu_device/races/ownership.hpp"

// Updates the owner words of the cells that a warp touches. Each function is false if that may be a race.
namespace warpgrade::cpu_device::simd {
namespace {

// Up to this many lanes, a loop is faster than a gather.
constexpr int most_lanes_one_by_one = 3;

// Lanes may share a cell, so each must see what the one before it left.
template <Touch touch>
[[gnu::noinline, gnu::flatten]] bool claim_one_by_one(u32* words, U cells, u32 cells_per_lane, Mask lanes,
                                                      U me, u32 first_valid) {
  const Spilled places(cells);
  const Spilled threads(me);
  for (; lanes != 0; lanes &= lanes - 1) {
    const u32 lane = __builtin_ctz(lanes);
    u32* const first = words + places[lane];
    if (cells_per_lane == 4) {
      const Four owners =
          ownership::after(touch, load_unaligned<Four>(first), Four{} + threads[lane], first_valid);
      std::memcpy(first, &owners, sizeof owners);
      const auto refused = std::bit_cast<std::array<u64, 2>>(owners == 0);
      if ((refused[0] | refused[1]) != 0) return false;
      continue;
    }
    for (u32* cell = first; cell != first + cells_per_lane; ++cell) {
      *cell = ownership::after<u32>(touch, *cell, threads[lane], first_valid);
      if (*cell == 0) return false;
    }
  }
  return true;
}

// For one cell in each lane.
template <Touch touch>
[[gnu::noinline, gnu::flatten]] bool claim_scattered(u32* words, U cells, Mask lanes, U me, u32 first_valid) {
  const U before = gather_scattered(reinterpret_cast<const std::byte*>(words), blend(lanes, cells * 4, U{}));
  const U after = ownership::after(touch, before, me, first_valid);
  // Cells that many threads read, or add to, soon stay as they are.
  if ((nonzero_lanes(after ^ before) & lanes) == 0) return true;
  // Rising cells are shared by no two lanes.
  const Mask rising = ~lanes_at_least(permute(cells, lane_numbers() - 1), cells) & lanes << 1;
  if ((lanes & (lanes - 1) & ~rising) != 0)
    return claim_one_by_one<touch>(words, cells, 1, lanes, me, first_valid);
  const Spilled places(cells);
  const Spilled owners(after);
  for (Mask rest = lanes; rest != 0; rest &= rest - 1)
    words[places[__builtin_ctz(rest)]] = owners[__builtin_ctz(rest)];
  return (nonzero_lanes(after) & lanes) == lanes;
}

// For a whole warp, each of whose vectors has neighbouring cells.
template <Touch touch>
[[gnu::always_inline]] inline bool claim_runs(const ownership::Claim claim) {
  S refused{};
  for_each_part([&](u32 part) {
    u32* const cells =
        claim.cells + (claim.offsets[std::size_t{part} * width] & claim.offset_mask) / sizeof(u32);
    const U me = (claim.first_thread + part * width + lane_numbers()) << ownership::use_bits;
    const U owners = ownership::after(touch, load_unaligned(cells), me, claim.first_valid);
    refused |= owners == 0;
    std::memcpy(cells, &owners, sizeof owners);
  });
  return nonzero_lanes(as<U>(refused)) == 0;
}

template <Touch touch>
[[gnu::noinline, gnu::flatten]] bool claim_anywhere(const ownership::Claim& given) {
  const ownership::Claim claim = given;  // Or each store to a cell could be a store to the claim.
  const u32 cells_per_lane = ((claim.bytes - 1) >> claim.shift) + 1;
  bool granted = true;
  for_each_part([&](u32 part) {
    const Mask lanes = claim.lanes >> part * width & part_lanes;
    if (lanes == 0) return;
    const U cells = (vectors_of(claim.offsets)[part] & claim.offset_mask) >> claim.shift;
    const U me = (claim.first_thread + (claim.by_thread ? part * width + lane_numbers() : U{}))
                 << ownership::use_bits;
    const u32 first = __builtin_ctz(lanes);
    const u32 first_cell = first == 0 ? cells[0] : permute(cells, splat(first))[0];
    const u32 start = first_cell - first;
    // A lone lane, as in a column of a matrix, would drag a vector's worth of cells through the cache.
    if (cells_per_lane != 1 || lanes == 1U << first || first_cell < first ||
        (nonzero_lanes(cells - start - lane_numbers()) & lanes) != 0) {
      granted &=
          cells_per_lane == 1 && __builtin_popcount(lanes) > most_lanes_one_by_one
              ? claim_scattered<touch>(claim.cells, cells, lanes, me, claim.first_valid)
              : claim_one_by_one<touch>(claim.cells, cells, cells_per_lane, lanes, me, claim.first_valid);
      return;
    }
    const U before = load_unaligned(claim.cells + start);
    const U owners = blend(lanes, ownership::after(touch, before, me, claim.first_valid), before);
    granted &= (nonzero_lanes(owners) & lanes) == lanes;
    std::memcpy(claim.cells + start, &owners, sizeof owners);
  });
  return granted;
}

template <Touch touch>
[[gnu::always_inline]] inline bool claim_for(const ownership::Claim& claim) {
  return claim.in_runs && claim.shift == 2 && claim.by_thread ? claim_runs<touch>(claim)
                                                              : claim_anywhere<touch>(claim);
}

[[gnu::flatten]] bool claim(const ownership::Claim& claim) {
  switch (claim.touch) {
    case Touch::read: return claim_for<Touch::read>(claim);
    case Touch::write: return claim_for<Touch::write>(claim);
    case Touch::atomic: return claim_for<Touch::atomic>(claim);
    default: return claim_for<Touch::async_write>(claim);
  }
}

[[gnu::flatten]] bool claim_unused_runs(u32* cells, const Row& offsets, u32 first_thread, u32 first_valid,
                                        u32& used_below) {
  std::array<std::byte*, parts> runs;
  for_each_part([&](u32 part) {
    runs[part] = reinterpret_cast<std::byte*>(cells) + offsets[std::size_t{part} * width];
  });
  bool rising = true;  // And so apart.
  unrolled<parts - 1>([&](u32 part) { rising &= runs[part] + sizeof(U) <= runs[part + 1]; });
  if (!rising) return false;
  if (offsets[0] < used_below) {
    U largest{};
    for_each_part([&](u32 part) { largest = larger(largest, load_unaligned(runs[part])); });
    if (lanes_at_least(largest, splat(first_valid)) != 0) return false;
  }
  const u32 end = offsets[warp_size - 1] + sizeof(u32);
  used_below = end > used_below ? end : used_below;
  const U first = (lane_numbers() + first_thread) << ownership::use_bits | ownership::written_by_one;
  for_each_part(
      [&](u32 part) { store_unaligned(runs[part], first + (part * width << ownership::use_bits)); });
  return true;
}

[[gnu::flatten]] void grant(const ownership::Claim& claim) {
  u32* const words = claim.cells;
  const u32 count = claim.bytes >> claim.shift;
  for (u32 part = 0; part < parts; ++part) {
    const Spilled cells(vectors_of(claim.offsets)[part] >> claim.shift);
    const u32 first_word =
        (claim.first_thread + part * width) << ownership::use_bits | ownership::written_by_one;
    for (const u32 lane : Lanes(claim.lanes >> part * width & part_lanes)) {
      const Four owners = Four{} + first_word + (lane << ownership::use_bits);
      if (count == 4) std::memcpy(words + cells[lane], &owners, sizeof owners);
      for (u32 cell = 0; count != 4 && cell < count; ++cell) words[cells[lane] + cell] = owners[0];
    }
  }
}

[[gnu::flatten]] bool any_used(const u32* first, u32 count, u32 first_valid) {
  U largest{};
  for (; count >= width; count -= width, first += width) largest = larger(largest, load_unaligned(first));
  largest = larger(largest, lane_numbers() < count ? load_unaligned(first) : U{});
  return lanes_at_least(largest, splat(first_valid)) != 0;
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd

namespace warpgrade::cpu_device::ownership {

constexpr Claims WARPGRADE_INSTRUCTION_SET::claims{simd::claim, simd::claim_unused_runs, simd::grant,
                                                   simd::any_used};

}  // namespace warpgrade::cpu_device::ownership
