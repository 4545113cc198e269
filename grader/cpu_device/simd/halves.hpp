#pragma once

#include "cpu_device/simd/doubles.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// clang-format off
// Moved into a float's places, a half is right but for a factor, which also makes a subnormal one normal.
inline F from_half(U a) {
  const U fields = (a & 0x7FFF) << 13;
  const U size = fields >= 0x7C00 << 13 ? fields | 0x7F80'0000 : as<U>(as<F>(fields) * 0x1p112F);
  return as<F>(size | (a & 0x8000) << 16);
}

inline U to_half(F a) {
  const U size = as<U>(a) & 0x7FFF'FFFF;
  // Adding one half leaves a subnormal's digits, rounded, in the lowest bits.
  const U subnormal = as<U>(as<F>(size) + 0.5F) - 0x3F00'0000;
  const U normal = (size - (112 << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
  const U half = (size < 113 << 23 ? subnormal : smaller(normal, splat(0x7C00))) | (as<U>(a) >> 16 & 0x8000);
  return size >= lowest_nan ? splat(0x7FFF) : half;
}
// A float has the digits to round a sum or product of halves twice with no harm.
template <F (*function)(F, F)> U on_halves(U a, U b) { return to_half(function(from_half(a), from_half(b))); }

// An inexact sum is made odd, so that rounding it again can't take it for a tie.
inline F odd_sum(F a, F b) {
  const F sum = a + b;
  const F lost = lost_in_sum(a, b, sum);
  const S too_large = as<F>(as<U>(lost) ^ (as<U>(sum) & 0x8000'0000)) < 0;
  return ((lost < 0) | (lost > 0)) ? as<F>((as<S>(sum) + too_large) | 1) : sum;
}
inline U fused_halves(U a, U b, U c) { return to_half(odd_sum(from_half(a) * from_half(b), from_half(c))); }
template <auto function, class... Us> U on_pairs(Us... in) { return packed_halves(function(in...), function(in >> 16 ...)); }
template <U (*narrow)(F)> U narrowed_pair(F high, F low) { return packed_halves(narrow(low), narrow(high)); }

inline U from_bfloat(U a) { return a << 16; }
inline U to_bfloat(F a) { return is_nan(a) ? splat(0x7FFF) : (as<U>(a) + 0x7FFF + (as<U>(a) >> 16 & 1)) >> 16; }
// The product is exact unless it leaves the range of a float.
inline PartialResult fused_bfloats(U a, U b, U c) {
  const F product = as<F>(a << 16) * as<F>(b << 16);
  const F size = absolute(as<U>(product));
  const F sum = odd_sum(product, as<F>(c << 16));
  const S is_exact = ((size > 0x1p-100F) | (a << 17 == 0) | (b << 17 == 0)) & (size < 0x1p126F);
  return {to_bfloat(sum), ~(is_exact & (absolute(as<U>(sum)) < 0x1p126F))};
}
inline PartialResult fused_bfloat_pairs(U a, U b, U c) {
  const PartialResult low = fused_bfloats(a, b, c);
  const PartialResult high = fused_bfloats(a >> 16, b >> 16, c >> 16);
  return {packed_halves(low.bits, high.bits), low.declined | high.declined};
}
// clang-format on

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Entry half_entries[] = {
    entry<from_half>("cvt.f32.f16"),
    entry<to_half>("cvt.rn.f16.f32"),
    entry<on_halves<plus<F>>>("add.f16"),
    entry<on_halves<times<F>>>("mul.f16"),
    entry<on_halves<minus<F>>>("sub.f16"),
    entry<fused_halves>("fma.rn.f16"),
    entry<on_pairs<on_halves<plus<F>>, U, U>>("add.f16x2"),
    entry<on_pairs<on_halves<minus<F>>, U, U>>("sub.f16x2"),
    entry<on_pairs<on_halves<times<F>>, U, U>>("mul.f16x2"),
    entry<on_pairs<fused_halves, U, U, U>>("fma.rn.f16x2"),
    entry<narrowed_pair<to_half>>("cvt.rn.f16x2.f32"),
    entry<from_bfloat>("cvt.f32.bf16"),
    entry<to_bfloat>("cvt.rn.bf16.f32"),
    entry<narrowed_pair<to_bfloat>>("cvt.rn.bf16x2.f32"),
    entry<fused_bfloats>("fma.rn.bf16"),
    entry<fused_bfloat_pairs>("fma.rn.bf16x2"),
};

}  // namespace

}  // namespace warpgrade::cpu_device::simd
