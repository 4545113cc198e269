#pragma once

#include "cpu_device/lanes/tiles.hpp"

// Accesses of 16 bytes. A lane's four words lie side by side in memory, and in four registers in the warp.
namespace warpgrade::cpu_device::simd {
namespace {

using FourVectors = U[4];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the attributes.

// Within each four lanes, exchanges the lane and the vector that a word is in.
[[gnu::always_inline]] inline void transpose_fours(FourVectors& vectors) {
  const auto zip = []<u32... lane>(U a, U b, auto half, std::integer_sequence<u32, lane...>) {
    return U{(lane % 2 == 0 ? a : b)[lane / 4 * 4 + 2 * half + lane % 4 / 2]...};
  };
  constexpr std::make_integer_sequence<u32, width> lanes;
  unrolled<2>([&](u32 /*round*/) {
    const auto [a, b, c, d] = vectors;
    vectors[0] = zip(a, c, std::false_type{}, lanes);
    vectors[1] = zip(a, c, std::true_type{}, lanes);
    vectors[2] = zip(b, d, std::false_type{}, lanes);
    vectors[3] = zip(b, d, std::true_type{}, lanes);
  });
}

[[gnu::always_inline]] inline void gather_fours(const std::byte* data, U offsets, FourVectors& words) {
  const Spilled places(offsets);
  unrolled<4>([&](u32 first) {
    words[first] = joined_lines(0, [&](u32 line) { return data + places[4 * line + first]; });
  });
  transpose_fours(words);
}

// Of two lanes with one offset, the higher wins.
[[gnu::always_inline]] inline void scatter_fours(std::byte* data, U offsets, FourVectors& words, Mask lanes) {
  transpose_fours(words);
  const Spilled places(offsets);
  unrolled<width>([&](u32 lane) {
    const U& from = words[lane % 4];
    const u32 first = lane / 4 * 4;
    const Four four{from[first], from[first + 1], from[first + 2], from[first + 3]};
    if ((lanes >> lane & 1) != 0) std::memcpy(data + places[lane], &four, sizeof four);
  });
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
