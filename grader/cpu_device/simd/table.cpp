// Compiled once for each instruction set, with WARPGRADE_TABLE naming the result. It must define nothing else
// that the linker can see, or code for a newer processor could replace the portable copy of an inline
// function.
#include "cpu_device/simd/table.hpp"

#include "cpu_device/simd/arithmetic.hpp"
#include "cpu_device/simd/loads.hpp"
#include "cpu_device/simd/stores.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

template <Space space>
constexpr Transfers transfers_in() {
  return {.load_word = load_word<space>,
          .store_word = store_anywhere<space, true>,
          .load = load_anywhere<space, false>,
          .store = store_anywhere<space, false>,
          .grouped_words = {lead_group<space, true>, follow_group<space, true>},
          .grouped = {lead_group<space, false>, follow_group<space, false>},
          .add_atomically = add_atomically<space>};
}

Mask true_lanes(const Row& predicate) {
  Mask lanes = 0;
  for (u32 part = 0; part < parts; ++part)
    lanes |= nonzero_lanes(vectors_of(predicate)[part]) << part * width;
  return lanes;
}

Mask lanes_within(const Row& offsets, u32 begin, u32 size) {
  Mask outside = 0;
  for (u32 part = 0; part < parts; ++part)
    outside |= lanes_at_least(vectors_of(offsets)[part] - begin, splat(size)) << part * width;
  return ~outside;
}

// The low or high words of one part's addresses.
U words_of(const Addresses& addresses, u32 part, u32 which) {
  const u64* first = &addresses[std::size_t{part} * width];
  const U places = 2 * lane_numbers() + which;
  return places < width ? permute(load_unaligned(first), places)
                        : permute(load_unaligned(first + width / 2), places);
}

[[gnu::flatten]] Mask lanes_sharing(const Addresses& addresses, u64 other, u64 bits) {
  Mask differing = 0;
  for_each_part([&](u32 part) {
    const auto difference = [&](u32 which) {
      return (words_of(addresses, part, which) ^ static_cast<u32>(other >> 32 * which)) &
             static_cast<u32>(bits >> 32 * which);
    };
    differing |= nonzero_lanes(difference(0) | difference(1)) << part * width;
  });
  return ~differing;
}

[[gnu::flatten]] Mask find_offsets(const Addresses& addresses, u32 base, u32 size, u32 bytes, Row& offsets) {
  Mask misaligned = 0;
  for_each_part([&](u32 part) {
    const U offset = vectors_of(offsets)[part] = words_of(addresses, part, 0) - base;
    misaligned |= nonzero_lanes(offset & (bytes - 1)) << part * width;
  });
  return size < bytes ? 0 : lanes_within(offsets, 0, size - bytes + 1) & ~misaligned;
}

// By value, or each store to a cell could be a store to the claim.
template <Touch touch>
[[gnu::flatten]] bool claim_for(const ownership::Claim claim) {
  const u32 cells_per_lane = ((claim.bytes - 1) >> claim.shift) + 1;
  for (u32 part = 0; part < parts; ++part) {
    const Mask lanes = claim.lanes >> part * width & part_lanes;
    if (lanes == 0) continue;
    const U cells = (vectors_of(claim.offsets)[part] & claim.offset_mask) >> claim.shift;
    const U me = (claim.first_thread + (claim.by_thread ? part * width + lane_numbers() : U{}))
                 << ownership::use_bits;
    const u32 first = __builtin_ctz(lanes);
    const u32 start = cells[first] - first;
    if (cells_per_lane == 1 && cells[first] >= first &&
        (nonzero_lanes(cells - start - lane_numbers()) & lanes) == 0) {
      const U before = load_unaligned(claim.cells + start);
      const U owners = blend(lanes, ownership::after(touch, before, me, claim.first_valid), before);
      if ((nonzero_lanes(owners) & lanes) != lanes) return false;
      std::memcpy(claim.cells + start, &owners, sizeof owners);
      continue;
    }
    // Lanes may share a cell, so each must see what the one before it left.
    for (Mask rest = lanes; rest != 0; rest &= rest - 1) {
      const u32 lane = __builtin_ctz(rest);
      for (u32 *cell = claim.cells + cells[lane], *end = cell + cells_per_lane; cell != end; ++cell) {
        *cell = ownership::after<u32>(touch, *cell, me[lane], claim.first_valid);
        if (*cell == 0) return false;
      }
    }
  }
  return true;
}

bool claim(const ownership::Claim& claim) {
  switch (claim.touch) {
    case Touch::read: return claim_for<Touch::read>(claim);
    case Touch::write: return claim_for<Touch::write>(claim);
    case Touch::atomic: return claim_for<Touch::atomic>(claim);
    default: return claim_for<Touch::async_write>(claim);
  }
}

}  // namespace

constexpr Table WARPGRADE_TABLE = {arithmetic_entries,
                                   sizeof arithmetic_entries / sizeof(Entry),
                                   transfers_in<Space::global>(),
                                   transfers_in<Space::shared>(),
                                   transfers_in<Space::local>(),
                                   true_lanes,
                                   lanes_within,
                                   lanes_sharing,
                                   find_offsets,
                                   claim};

}  // namespace warpgrade::cpu_device::simd
