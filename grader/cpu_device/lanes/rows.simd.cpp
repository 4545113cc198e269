#include <algorithm>

#include "cpu_device/lanes/rows.hpp"
#include "cpu_device/lanes/vectors.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

Mask lanes_within(const Row& offsets, u32 begin, u32 size) {
  Mask outside = 0;
  for (u32 part = 0; part < parts; ++part)
    outside |= lanes_at_least(vectors_of(offsets)[part] - begin, splat(size)) << part * width;
  return ~outside;
}

// The low or high words of one part's addresses.
U words_of(const Addresses& addresses, u32 part, u32 which) {
  return pick_from_two(&addresses[std::size_t{part} * width], 2 * lane_numbers() + which);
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

[[gnu::flatten]] bool is_uniform(const Row& row) { return nonzero_lanes(differences_from_first(row)) == 0; }

[[gnu::flatten]] bool are_uniform(const Row* first, std::size_t stride, std::size_t count) {
  const U word = first_of_part(*first, 0);
  U differences{};
  for (; count > 0; --count, first += stride)
    for_each_part([&](u32 part) { differences |= vectors_of(*first)[part] ^ word; });
  return !any_bits(differences);
}

[[gnu::flatten]] RowSummary summarise(const Row& row) {
  U unequal{};
  U gaps{};
  for_each_part([&](u32 part) {
    const U distances = vectors_of(row)[part] - row[std::size_t{part} * width];
    unequal |= distances;
    gaps |= distances ^ 4 * lane_numbers();
  });
  const bool is_equal = nonzero_lanes(unequal) == 0;
  if (!is_equal && nonzero_lanes(gaps) != 0) {
    return {over_lanes(vectors_of(row), smaller), over_lanes(vectors_of(row), larger),
            over_lanes(differences_from_first(row), [](U a, U b) { return a | b; }), Pattern::scattered,
            parts - 1};
  }
  // The first and last lanes of the vectors tell all.
  RowSummary summary{row[0], row[0], is_equal ? 0U : 4U, is_equal ? Pattern::equal : Pattern::consecutive, 0};
  for_each_part([&](u32 part) {
    const u32 first = row[std::size_t{part} * width];
    const u32 last = row[std::size_t{part} * width + width - 1];
    summary.lowest = std::min({summary.lowest, first, last});
    summary.highest = std::max({summary.highest, first, last});
    summary.bits |= first ^ row[0];
    for (u32 bit = 1; bit <= part; bit *= 2) {
      if ((part & bit) != 0 && first != row[std::size_t{part - bit} * width]) summary.varying_parts |= bit;
    }
  });
  return summary;
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd

namespace warpgrade::cpu_device {

constexpr RowOperations WARPGRADE_INSTRUCTION_SET::row_operations{simd::lanes_within,  simd::is_uniform,
                                                                  simd::are_uniform,   simd::summarise,
                                                                  simd::lanes_sharing, simd::find_offsets};

}  // namespace warpgrade::cpu_device
