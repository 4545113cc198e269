#pragma once

#include "cpu_device/ir/tensor_plan.hpp"
#include "cpu_device/lanes/tiles.hpp"
#include "cpu_device/simd/halves.hpp"

// mma and wmma.mma with 16 rows, of halves. PTX asks for single precision and leaves the order
// open. Here the products, which floats hold exactly, are summed along k and then added to C, to the same
// bits on every processor.
namespace warpgrade::cpu_device::simd {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' attributes.

struct alignas(Row) FloatTile {
  float lines[tile_lines][tile_lines];
};

[[gnu::always_inline]] inline void decode_tile(const U* tile, FloatTile& decoded) {
  using Halves [[gnu::vector_size(2 * width), gnu::may_alias]] = u16;
  unrolled<2 * parts>([&](u32 index) {
    const Halves halves = reinterpret_cast<const Halves*>(tile)[index];
#if defined(__AVX512F__)
    const F values = _mm512_maskz_cvtph_ps(0xFFFF, as<__m256i>(halves));
#elif defined(__AVX2__)
    const F values = _mm256_cvtph_ps(as<__m128i>(halves));
#else
    const F values = from_half(__builtin_convertvector(halves, U));
#endif
    reinterpret_cast<U*>(&decoded)[index] = as<U>(values);
  });
}

#if defined(__AVX512F__) || !defined(__AVX2__)
// Element `start + k` of each line in one part of a tile, four times each. `start` is 0 or 4.
[[gnu::always_inline]] inline F column_of(const FloatTile& tile, u32 part, std::size_t start, u32 k) {
#if defined(__AVX512F__)
  const U places = lane_numbers() / 4 * tile_lines + static_cast<u32>(start) + k;
  return _mm512_permutex2var_ps(_mm512_load_ps(tile.lines[4 * part]), as<__m512i>(places),
                                _mm512_load_ps(tile.lines[4 * part + 2]));
#else
  return tile.lines[part][start + k] - F{};
#endif
}
#endif

// Tensor cores cut off a sum instead of rounding it.
inline F truncated_sum(F a, F b) {
#if defined(__AVX512F__)
  return _mm512_maskz_add_round_ps(0xFFFF, a, b, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
#else
  const F sum = a + b;
  const F lost = lost_in_sum(a, b, sum);
  return as<F>(as<S>(sum) + (as<F>(as<U>(lost) ^ (as<U>(sum) & 0x8000'0000)) < 0));
#endif
}

// An accumulator's tile is two registers, with its even and its odd columns. So a vector of sums has four
// columns of some rows, and B is transposed to have those four side by side for each k.
template <u32 across>
struct TileProduct {
  static constexpr u32 fours = 2 * across;
  // Vectors of rows: enough sums to hide their latency, and no more than there are registers for.
  static constexpr u32 at_once = width == 16 || (width == 8 && across == 1) ? 4 : 2;

  FloatTile a[2][2];  // By k, then by rows.
  FloatTile b[2][across];
  u32 deep;

  // Calls `keep(register, part, sums)` for these vectors of rows, counted through both tiles.
  template <class Keep>
  [[gnu::always_inline]] void multiply_rows(u32 first, Keep keep) const {
#if defined(__AVX2__) && !defined(__AVX512F__)
    // Here a vector is one line of a tile, so A needs no shuffles, only loads.
    constexpr u32 rows = 2 * at_once;
    F sums[rows][across];
    unrolled<rows * across>([&](u32 at) { sums[at / across][at % across] = F{}; });
    for (u32 level = 0; level < deep; ++level) {
      const float* left = a[level][first / parts].lines[first % parts * 2];
      const float* right = b[level][0].lines[0];
#pragma GCC unroll 2
      for (u32 k = 0; k < tile_lines; ++k, ++left, right += tile_lines) {
        unrolled<rows * across>([&](u32 at) {
          F& sum = sums[at / across][at % across];
          sum = fused(_mm256_broadcast_ss(left + std::size_t{at} / across * tile_lines),
                      load_unaligned<F>(right + std::size_t{at} % across * tile_lines * tile_lines), sum);
        });
      }
    }
    unrolled<at_once * across>([&](u32 at) {
      const u32 pair = first + at / across;
      const F upper = sums[at / across * 2][at % across];
      const F lower = sums[at / across * 2 + 1][at % across];
      keep(at % across * 4 + pair / parts * 2, pair % parts, _mm256_permute2f128_ps(upper, lower, 0x20));
      keep(at % across * 4 + pair / parts * 2 + 1, pair % parts, _mm256_permute2f128_ps(upper, lower, 0x31));
    });
#else
    F sums[at_once][fours];
    unrolled<at_once * fours>([&](u32 at) { sums[at / fours][at % fours] = F{}; });
    std::size_t start = 0;
    do {
      const std::size_t level = start / tile_lines;
      const float* lines = b[level][0].lines[start % tile_lines];
      unrolled<4>([&](u32 k) {
        F left[at_once];
        unrolled<at_once>([&](u32 at) {
          left[at] = column_of(a[level][(first + at) / parts], (first + at) % parts, start % tile_lines, k);
        });
        unrolled<at_once * fours>([&](u32 at) {
          const u32 four = at % fours;
          const F right = repeated_four(*reinterpret_cast<const Four*>(
              lines + (four / 2 * tile_lines + k) * tile_lines + four % 2 * 4));
          F& sum = sums[at / fours][four];
          sum = plus_product(sum, left[at / fours], right);
        });
      });
    } while ((start += 4) < deep * tile_lines);
    unrolled<at_once * fours>([&](u32 at) {
      const u32 rows = first + at / fours;
      const u32 four = at % fours;
      keep(four / 2 * 4 + rows / parts * 2 + four % 2, rows % parts, sums[at / fours][four]);
    });
#endif
  }
};

// D may have C's registers, in any order, so these read all of C first.
template <u32 count>
[[gnu::always_inline]] inline void add_to_floats(Row* rows, Vectors* sums, const Value* c, const Value* d) {
  F total{};  // A NaN if any of them is.
  unrolled<count>([&](u32 index) {
    for_each_part([&](u32 part) {
      U& sum = sums[index][part];
      sum = as<U>(truncated_sum(as<F>(vectors_of(rows[c[index].row])[part]), as<F>(sum)));
      total += as<F>(sum);
    });
  });
  unrolled<count>([&](u32 index) {
    for_each_part([&](u32 part) { vectors_of(rows[d[index].row])[part] = sums[index][part]; });
  });
  if (lanes_at_least(as<U>(total) << 1, splat(lowest_nan << 1)) == 0) return;
  for (u32 index = 0; index < count; ++index) make_nans_canonical(rows[d[index].row], all_lanes);
}

template <u32 count>
[[gnu::always_inline]] inline void add_to_halves(Row* rows, Vectors* sums, const Value* c, const Value* d) {
  unrolled<count>([&](u32 index) {
    for_each_part([&](u32 part) {
      const U pairs = vectors_of(rows[c[index].row])[part];
      U& even = sums[2 * index][part];
      even = to_half(from_half(pairs) + as<F>(even)) |
             to_half(from_half(pairs >> 16) + as<F>(sums[2 * index + 1][part])) << 16;
    });
  });
  unrolled<count>([&](u32 index) {
    for_each_part([&](u32 part) { vectors_of(rows[d[index].row])[part] = sums[2 * index][part]; });
  });
}

template <u32 across>
[[gnu::flatten]] void multiply_tiles(Warp& warp, const Op& op) {
  if (warp.active != all_lanes) return run_matrix_product(warp, op);
  const TensorPlan& plan = *op.info->tensor;
  Row* const rows = warp.rows;
  const Value* const a = op.info->arguments.data();
  const Value* const b = a + plan.b_argument;
  const Value* const c = a + plan.c_argument;
  const Value* const d = op.info->results.data();

  TileProduct<across> product;
  product.deep = plan.a.registers / 2;
  for (u32 level = 0; level < product.deep; ++level) {
    unrolled<2>(
        [&](u32 tile) { decode_tile(vectors_of(rows[a[2 * level + tile].row]), product.a[level][tile]); });
    unrolled<across>([&](u32 tile) {
      Vectors turned;
      transpose<true>(vectors_of(rows[b[tile * product.deep + level].row]), turned);
      decode_tile(turned, product.b[level][tile]);
    });
  }

  Vectors sums[4 * across];
  for (u32 first = 0; first < 2 * parts; first += product.at_once)
    product.multiply_rows(first, [&](u32 index, u32 part, F total) { sums[index][part] = as<U>(total); });
  if (plan.d.per_register == 2) return add_to_halves<2 * across>(rows, sums, c, d);
  add_to_floats<4 * across>(rows, sums, c, d);
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace
}  // namespace warpgrade::cpu_device::simd
