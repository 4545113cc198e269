#pragma once

#include "cpu_device/simd/arithmetic.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

// clang-format off
inline D operator+(D a, D b) { return {a.even + b.even, a.odd + b.odd}; }
inline D operator-(D a, D b) { return {a.even - b.even, a.odd - b.odd}; }
inline D operator*(D a, D b) { return {a.even * b.even, a.odd * b.odd}; }
inline D fused_doubles(D a, D b, D c) { return {fused(a.even, b.even, c.even), fused(a.odd, b.odd, c.odd)}; }
inline D widened(F a) {
  const auto exact = [](Pairs lanes) { return converted<Doubles>(as<HalfF>(converted<HalfU>(lanes))); };
  return {exact(as<Pairs>(a)), exact(as<Pairs>(a) >> 32)};
}

inline F narrowed(D a) {
  const auto rounded = [](Doubles lanes) { return converted<Pairs>(as<HalfU>(converted<HalfF>(lanes))); };
  return as<F>(rounded(a.even) | rounded(a.odd) << 32);
}
inline S is_nan(F a) { return as<U>(a) << 1 >= lowest_nan << 1; }
// A NaN keeps the top of its payload.
inline PartialResult narrowed_number(D a) { return {as<U>(narrowed(a)), is_nan(narrowed(a))}; }
inline D from_unsigned(U a) { return doubles_of({a, splat(0x4330'0000)}) - doubles_of({U{}, splat(0x4330'0000)}); }
inline D from_signed(U a) { return from_unsigned(a ^ 0x8000'0000) - from_unsigned(splat(0x8000'0000)); }

// Applies a function on vectors of doubles to all lanes.
template <auto function, class... Ds> D each(Ds... in) { return {function(in.even...), function(in.odd...)}; }
template <auto relation> S each_pair(D a, D b) {
  return as<S>(from_lanes(as<Pairs>(relation(a.even, b.even)), as<Pairs>(relation(a.odd, b.odd))).low);
}
inline Doubles double_quotient(Doubles a, Doubles b) { return a / b; }
inline Doubles double_reciprocal(Doubles a) { return 1 / a; }
inline Doubles double_opposite(Doubles a) { return -a; }
inline Doubles double_absolute(Doubles a) { return as<Doubles>(as<Pairs>(a) << 1 >> 1); }
inline auto doubles_equal(Doubles a, Doubles b) { return a == b; }
inline auto doubles_less(Doubles a, Doubles b) { return a < b; }
inline auto doubles_at_most(Doubles a, Doubles b) { return a <= b; }
inline auto doubles_greater(Doubles a, Doubles b) { return a > b; }
inline auto doubles_at_least(Doubles a, Doubles b) { return a >= b; }
template <auto relation> S no_pair(D a, D b) { return ~each_pair<relation>(a, b); }
// clang-format on

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Entry double_entries[] = {
    entry<plus<D>>("add.f64 add.rn.f64"),
    entry<minus<D>>("sub.f64 sub.rn.f64"),
    entry<times<D>>("mul.f64 mul.rn.f64"),
    entry<fused_doubles>("fma.rn.f64"),
    entry<widened>("cvt.f64.f32"),
    entry<narrowed_number>("cvt.rn.f32.f64"),
    entry<from_unsigned>("cvt.rn.f64.u32"),
    entry<from_signed>("cvt.rn.f64.s32"),
    entry<each<double_quotient, D, D>>("div.rn.f64"),
    entry<each<double_reciprocal, D>>("rcp.rn.f64"),
    entry<each<double_root, D>>("sqrt.rn.f64"),
    entry<each<double_opposite, D>>("neg.f64"),
    entry<each<double_absolute, D>>("abs.f64"),
    entry<each_pair<doubles_equal>>("setp.eq.f64"),
    entry<no_pair<doubles_equal>>("setp.neu.f64"),
    entry<each_pair<doubles_less>>("setp.lt.f64"),
    entry<no_pair<doubles_less>>("setp.geu.f64"),
    entry<each_pair<doubles_at_most>>("setp.le.f64"),
    entry<no_pair<doubles_at_most>>("setp.gtu.f64"),
    entry<each_pair<doubles_greater>>("setp.gt.f64"),
    entry<no_pair<doubles_greater>>("setp.leu.f64"),
    entry<each_pair<doubles_at_least>>("setp.ge.f64"),
    entry<no_pair<doubles_at_least>>("setp.ltu.f64"),
};

}  // namespace

}  // namespace warpgrade::cpu_device::simd
