#pragma once

#include "cpu_device/lanes/vectors.hpp"

// One register of a tensor fragment is a tile: eight lines of 16 bytes, four lanes to a line.
namespace warpgrade::cpu_device::simd {
namespace {

constexpr u32 tile_lines = 8;
constexpr u32 line_bytes = sizeof(Row) / tile_lines;
using Line [[gnu::vector_size(line_bytes)]] = u16;

// Joins the lines that make up one part of a tile.
template <class LineAt>
[[gnu::always_inline]] inline U joined_lines(u32 part, LineAt line_at) {
  const auto line = [&](u32 index) { return load_unaligned<Line>(line_at(part * width / 4 + index)); };
#if defined(__AVX512F__)
  __m512i lines = _mm512_maskz_broadcast_i32x4(0xFFFF, as<__m128i>(line(0)));
  lines = _mm512_mask_broadcast_i32x4(lines, 0x00F0, as<__m128i>(line(1)));
  lines = _mm512_mask_broadcast_i32x4(lines, 0x0F00, as<__m128i>(line(2)));
  return as<U>(_mm512_mask_broadcast_i32x4(lines, 0xF000, as<__m128i>(line(3))));
#elif defined(__AVX2__)
  return as<U>(_mm256_set_m128i(as<__m128i>(line(1)), as<__m128i>(line(0))));
#else
  return as<U>(line(0));
#endif
}

// Four words, over and over.
inline F repeated_four(Four four) {
#if defined(__AVX512F__)
  return _mm512_maskz_broadcast_f32x4(0xFFFF, as<__m128>(four));
#elif defined(__AVX2__)
  return _mm256_set_m128(as<__m128>(four), as<__m128>(four));
#else
  return as<F>(four);
#endif
}

// Gives each lane the word of lane `k` in its own four.
inline U one_of_each_four(U words, u32 k) { return permute(words, (lane_numbers() & ~3U) + k); }

// For exact products, with which it makes no difference whether the two steps are fused.
template <class Vector>
Vector plus_product(Vector sum, Vector a, Vector b) {
  return width > 4 ? fused(a, b, sum) : sum + a * b;
}

// Transposes a tile of 16-bit elements. With `evens_first`, it takes the lines in the order 0 2 4 6 1 3 5 7.
template <bool evens_first>
[[gnu::always_inline]] inline void transpose(const U* tile, U* transposed) {
  constexpr auto source_line = [](u32 line) { return evens_first ? line % 4 * 2 + line / 4 : line; };
#if defined(__AVX512F__)
  alignas(Row) static constexpr auto sources = [=] {
    std::array<u16, tile_lines * tile_lines> places{};
    for (u32 at = 0; at < places.size(); ++at)
      places[at] = source_line(at % tile_lines) * tile_lines + at / tile_lines;
    return places;
  }();
  const auto first = as<__m512i>(tile[0]);
  const auto second = as<__m512i>(tile[1]);
  for_each_part([&](u32 part) {
    const auto indices = as<__m512i>(reinterpret_cast<const U*>(&sources)[part]);
    transposed[part] = as<U>(_mm512_permutex2var_epi16(first, indices, second));
  });
#else
  // Three perfect shuffles of the 64 elements exchange their line and their place in it.
  Line lines[4][tile_lines];  // NOLINT(modernize-avoid-c-arrays)
  unrolled<tile_lines>([&](u32 line) {
    std::memcpy(&lines[0][line], reinterpret_cast<const Line*>(tile) + source_line(line), line_bytes);
  });
  unrolled<3 * tile_lines / 2>([&](u32 step) {
    const Line a = lines[step / 4][step % 4];
    const Line b = lines[step / 4][step % 4 + 4];
    lines[step / 4 + 1][step % 4 * 2] = Line{a[0], b[0], a[1], b[1], a[2], b[2], a[3], b[3]};
    lines[step / 4 + 1][step % 4 * 2 + 1] = Line{a[4], b[4], a[5], b[5], a[6], b[6], a[7], b[7]};
  });
  unrolled<parts>(
      [&](u32 part) { transposed[part] = joined_lines(part, [&](u32 line) { return &lines[3][line]; }); });
#endif
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
