#pragma once

#include <cstring>
#include <utility>

#include "cpu_device/ir/lanes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

// The processor's own vectors, and the few operations on them that the compiler has no notation for.
// Only .simd.cpp files include this, and all of it is local to them.
namespace warpgrade::cpu_device::simd {
namespace {

#if defined(__AVX512F__)
constexpr u32 width = 16;
#elif defined(__AVX2__)
constexpr u32 width = 8;
#else
constexpr u32 width = 4;
#endif
constexpr u32 parts = warp_size / width;
constexpr Mask part_lanes = (1U << width) - 1;

using U [[gnu::vector_size(4 * width), gnu::may_alias]] = u32;
using S [[gnu::vector_size(4 * width)]] = s32;
using F [[gnu::vector_size(4 * width)]] = float;
// Half as many lanes of twice the size.
using Pairs [[gnu::vector_size(4 * width)]] = u64;
using Doubles [[gnu::vector_size(4 * width)]] = double;

// And as few lanes of the usual size.
using HalfU [[gnu::vector_size(2 * width)]] = u32;
using HalfF [[gnu::vector_size(2 * width)]] = float;

using Four [[gnu::vector_size(16), gnu::may_alias]] = u32;

// A 64-bit register.
struct Wide {
  U low;
  U high;
};

template <class To, class From>
[[gnu::always_inline]] inline To as(From from) {
  return reinterpret_cast<To>(from);
}

using Vectors = U[parts];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the attributes.

inline U* vectors_of(Row& row) { return reinterpret_cast<U*>(&row); }
inline const U* vectors_of(const Row& row) { return reinterpret_cast<const U*>(&row); }
inline U splat(u32 value) { return U{} + value; }

template <class T>
T select(S condition, T a, T b) {
  return condition ? a : b;
}

template <class To, class From>
To converted(From a) {
  return __builtin_convertvector(a, To);
}

inline U larger(U a, U b) { return a > b ? a : b; }
inline U smaller(U a, U b) { return a < b ? a : b; }

template <class T = U>
T load_unaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline void store_unaligned(void* to, U vector) {
  using Unaligned [[gnu::vector_size(sizeof(U)), gnu::aligned(1), gnu::may_alias]] = u32;
  *static_cast<Unaligned*>(to) = vector;
}

// A vector in memory, to be read lane by lane, which is faster than extracting the lanes.
class Spilled {
 public:
  [[gnu::always_inline]] explicit Spilled(U vector) {
#if defined(__AVX512F__)
    // Intel's processors stall on a word from the upper half of a 64-byte store.
    auto* halves = reinterpret_cast<__m256i*>(lanes_);
    halves[0] = _mm512_maskz_extracti64x4_epi64(0xF, as<__m512i>(vector), 0);
    halves[1] = _mm512_maskz_extracti64x4_epi64(0xF, as<__m512i>(vector), 1);
#else
    *reinterpret_cast<U*>(lanes_) = vector;
#endif
    asm("" : "+m"(lanes_));  // Or the compiler would extract them after all.
  }
  [[gnu::always_inline]] u32 operator[](u32 lane) const { return lanes_[lane]; }

 private:
  alignas(U) u32 lanes_[width];  // NOLINT(modernize-avoid-c-arrays)
};

// The gather instruction is slower.
inline U gather_scattered(const std::byte* data, U offsets) {
  const Spilled places(offsets);
  const auto word = [&](u32 lane) { return load_unaligned<u32>(data + places[lane]); };
  return [&]<u32... lane>(std::integer_sequence<u32, lane...>) { return U{word(lane)...}; }
  (std::make_integer_sequence<u32, width>{});
}

inline U lane_numbers() {
  return []<u32... lane>(std::integer_sequence<u32, lane...>) { return U{lane...}; }
  (std::make_integer_sequence<u32, width>{});
}

#if defined(__AVX512F__)
// GCC 12 can store such a mask as 16 bits, and load it again as 32.
inline Mask widened_mask(__mmask16 lanes) {
  Mask wide;
  asm("kmovw %1, %0" : "=r"(wide) : "k"(lanes));
  return wide;
}
#endif

// A bit for each lane in which a >= b.
inline Mask lanes_at_least(U a, U b) {
#if defined(__AVX512F__)
  return widened_mask(_mm512_cmpge_epu32_mask(as<__m512i>(a), as<__m512i>(b)));
#elif defined(__AVX2__)
  return _mm256_movemask_ps(as<__m256>(a >= b));
#else
  const U bits = as<U>(a >= b) & U{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

inline Mask nonzero_lanes(U a) {
#if defined(__AVX512F__)
  return widened_mask(_mm512_test_epi32_mask(as<__m512i>(a), as<__m512i>(a)));
#else
  return lanes_at_least(a, splat(1));
#endif
}

inline bool any_bits(U a) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  return _mm256_testz_si256(as<__m256i>(a), as<__m256i>(a)) == 0;
#else
  return nonzero_lanes(a) != 0;
#endif
}

// Straight from memory, where the compiler would go through a general register.
inline U first_of_part(const Row& row, u32 part) {
  const auto* first = reinterpret_cast<const float*>(&row[std::size_t{part} * width]);
#if defined(__AVX512F__)
  return as<U>(_mm512_set1_ps(load_unaligned<float>(first)));
#elif defined(__AVX2__)
  return as<U>(_mm256_broadcast_ss(first));
#else
  return splat(load_unaligned<u32>(first));
#endif
}

// Takes `chosen` in the lanes of the mask's low bits.
inline U blend(Mask lanes, U chosen, U other) {
#if defined(__AVX512F__)
  return as<U>(_mm512_mask_mov_epi32(as<__m512i>(other), lanes, as<__m512i>(chosen)));
#else
  return (splat(lanes) & splat(1) << lane_numbers()) != 0 ? chosen : other;
#endif
}

inline U permute(U values, U indices) {
#ifdef __clang__
  U result;
  for (u32 lane = 0; lane < width; ++lane) result[lane] = values[indices[lane] % width];
  return result;
#else
  return __builtin_shuffle(values, indices);
#endif
}

// The words at these places, all within two vectors' length from `first`.
inline U pick_from_two(const void* first, U places) {
  const U low = permute(load_unaligned(first), places);
  return places < width ? low
                        : permute(load_unaligned(static_cast<const std::byte*>(first) + sizeof(U)), places);
}

// The 64-bit products of the even lanes.
inline Pairs multiply_even(U a, U b) {
#if defined(__AVX512F__)
  return as<Pairs>(_mm512_maskz_mul_epu32(0xFF, as<__m512i>(a), as<__m512i>(b)));
#elif defined(__AVX2__)
  return as<Pairs>(_mm256_mul_epu32(as<__m256i>(a), as<__m256i>(b)));
#else
  return (as<Pairs>(a) & 0xFFFF'FFFF) * (as<Pairs>(b) & 0xFFFF'FFFF);
#endif
}

inline F fused(F a, F b, F c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#else
  for (u32 lane = 0; lane < width; ++lane) c[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
  return c;
#endif
}

inline Doubles fused(Doubles a, Doubles b, Doubles c) {
#if defined(__AVX512F__)
  return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_pd(a, b, c);
#else
  return Doubles{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
#endif
}

// What rounding took from the sum of a and b. It is exact.
template <class Vector>
Vector lost_in_sum(Vector a, Vector b, Vector sum) {
  const Vector part_of_b = sum - a;
  return (a - (sum - part_of_b)) + (b - part_of_b);
}

inline F square_root(F a) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xFFFF, a);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(a);
#else
  for (u32 lane = 0; lane < width; ++lane) a[lane] = __builtin_sqrtf(a[lane]);
  return a;
#endif
}

inline Doubles double_root(Doubles a) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_pd(0xFF, a);
#elif defined(__AVX2__)
  return _mm256_sqrt_pd(a);
#else
  return Doubles{__builtin_sqrt(a[0]), __builtin_sqrt(a[1])};
#endif
}

template <u32 which>
Doubles half_as_doubles(F a) {
#if defined(__AVX512F__)
  return _mm512_maskz_cvtps_pd(0xFF, _mm512_maskz_extractf32x8_ps(0xFF, a, which));
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(which == 0 ? _mm256_castps256_ps128(a) : _mm256_extractf128_ps(a, 1));
#else
  return Doubles{a[2 * which], a[2 * which + 1]};
#endif
}

inline F floats_of_halves(Doubles first, Doubles second) {
  const auto low = converted<HalfF>(first);
  const auto high = converted<HalfF>(second);
#if defined(__AVX512F__)
  return _mm512_maskz_insertf32x8(0xFFFF, _mm512_maskz_broadcast_f32x8(0xFFFF, low), high, 1);
#elif defined(__AVX2__)
  return _mm256_set_m128(high, low);
#else
  return F{low[0], low[1], high[0], high[1]};
#endif
}

// 64-bit arithmetic is done on the even lanes and on the odd ones.
inline Pairs even_lanes(Wide a) { return (as<Pairs>(a.low) & 0xFFFF'FFFF) | as<Pairs>(a.high) << 32; }
inline Pairs odd_lanes(Wide a) { return as<Pairs>(a.low) >> 32 | (as<Pairs>(a.high) >> 32 << 32); }
inline Wide from_lanes(Pairs even, Pairs odd) {
  return {as<U>((even & 0xFFFF'FFFF) | odd << 32), as<U>(even >> 32 | (odd >> 32 << 32))};
}

inline Wide full_product(U a, U b) {
  return from_lanes(multiply_even(a, b), multiply_even(as<U>(as<Pairs>(a) >> 32), as<U>(as<Pairs>(b) >> 32)));
}

inline Wide gather_wide(const std::byte* data, U offsets) {
  const Spilled places(offsets);
  const auto pair = [&](u32 lane) { return load_unaligned<u64>(data + places[lane]); };
  return [&]<u32... at>(std::integer_sequence<u32, at...>) {
    return from_lanes(Pairs{pair(2 * at)...}, Pairs{pair(2 * at + 1)...});
  }
  (std::make_integer_sequence<u32, width / 2>{});
}

template <u32 count, class Step>
[[gnu::always_inline]] inline void unrolled(Step step) {
#pragma GCC unroll 32
  for (u32 index = 0; index < count; ++index) step(index);
}

// Calls `step(part)` for each part, unrolled so that arrays of vectors stay in registers.
template <class Step>
[[gnu::always_inline]] inline void for_each_part(Step step) {
  if constexpr (parts > 4) {
    for (u32 part = 0; part < parts; ++part) step(part);
  } else {
    unrolled<parts>(step);
  }
}

// Combines all lanes of a vector, or of a row's vectors.
template <class Combine>
[[gnu::always_inline]] inline u32 over_lanes(U vector, Combine combine) {
  unrolled<std::countr_zero(width)>(
      [&](u32 step) { vector = combine(vector, permute(vector, lane_numbers() ^ width >> (step + 1))); });
  return vector[0];
}

template <class Combine>
[[gnu::always_inline]] inline u32 over_lanes(const U* vectors, Combine combine) {
  U combined = vectors[0];
  unrolled<parts - 1>([&](u32 part) { combined = combine(combined, vectors[part + 1]); });
  return over_lanes(combined, combine);
}

inline U differences_from_first(const Row& row) {
  U differences{};
  for_each_part([&](u32 part) { differences |= vectors_of(row)[part] ^ row[0]; });
  return differences;
}

// Writes one part of a register, in the active lanes.
[[gnu::always_inline]] inline void put(Row& row, u32 part, Mask active, U value) {
  U& target = vectors_of(row)[part];
  target = active == all_lanes ? value : blend(active >> part * width, value, target);
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
