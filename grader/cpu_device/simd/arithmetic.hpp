#pragma once

#include "cpu_device/simd/lanewise.hpp"
// It needs the vectors.
#include "cpu_device/lanes/basic_arithmetic.hpp"

// Further common forms of the scalar rules, for a whole warp at once.
namespace warpgrade::cpu_device::simd {
namespace {

// clang-format off

inline F quotient(F a, F b) { return a / b; }
inline F reciprocal(F a) { return 1 / a; }
inline F saturated(F a) { return a > 0 ? least(a, F{} + 1) : F{}; }
// A NaN is passed over, and -0 is below +0. NOLINTBEGIN(misc-redundant-expression)
inline F least_real(F a, F b) { return a == b ? as<F>(as<U>(a) | as<U>(b)) : ((a < b) | (b != b)) ? a : b; }
inline F greatest_real(F a, F b) { return a == b ? as<F>(as<U>(a) & as<U>(b)) : ((a > b) | (b != b)) ? a : b; }
// NOLINTEND(misc-redundant-expression)

// A NaN becomes zero, and a value out of range the nearest that fits.
inline S truncated(F a) {
  const S whole = converted<S>((a > -0x1p31F) & (a < 0x1p31F) ? a : F{});
  return a >= 0x1p31F ? 0x7FFF'FFFF : a <= -0x1p31F ? ~0x7FFF'FFFF : whole;
}
inline U truncated_unsigned(F a) {
  const U whole = converted<U>((a > 0) & (a < 0x1p32F) ? a : F{});
  return a >= 0x1p32F ? ~U{} : whole;
}
template <S (*relation)(U, U)> S on_shorts(U a, U b) { return relation(low_half(a), low_half(b)); }

inline U bit_count(U a) {
  a -= a >> 1 & 0x5555'5555;
  a = (a & 0x3333'3333) + (a >> 2 & 0x3333'3333);
  return ((a + (a >> 4)) & 0x0F0F'0F0F) * 0x0101'0101 >> 24;
}
inline U funnel_left(U low, U high, U by) { return wide_left({low, high}, by & 31).high; }
inline U funnel_right(U low, U high, U by) { return wide_right({low, high}, by & 31).low; }
inline U short_shifted_right(U a, U by) { return shifted_right(low_half(a), by); }
// From 2^23 on, a float has no digits for a fraction.
inline F nearest_whole(F a) {
  const F size = absolute(as<U>(a));
  return size < 0x1p23F ? as<F>(as<U>(size + 0x1p23F - 0x1p23F) | (as<U>(a) & 0x8000'0000)) : a;
}
inline F whole_below(F a) { return nearest_whole(a) > a ? nearest_whole(a) - 1 : nearest_whole(a); }
template <F (*rounded)(F)> S whole_number(F a) { return truncated(rounded(a)); }

// Doubles divide 32-bit integers exactly. Below 2^52, an integer is a double's low bits.
inline Pairs whole_quotient(Pairs a, Pairs b) {
  constexpr u64 magic = 0x4330'0000'0000'0000;
  const Doubles exact = (as<Doubles>(a | magic) - 0x1p52) / (as<Doubles>(b | magic) - 0x1p52);
  const Doubles nearest = exact + 0x1p52;
  return as<Pairs>(nearest) + as<Pairs>(nearest - 0x1p52 > exact);
}
inline U divided(U a, U b) {
  const Wide x = zero_extended(a);
  const Wide y = zero_extended(b);
  return from_lanes(whole_quotient(even_lanes(x), even_lanes(y)), whole_quotient(odd_lanes(x), odd_lanes(y))).low | as<U>(b == 0);
}
inline U divided_signed(U a, U b) {
  const U size = divided(magnitude(as<S>(a)), magnitude(as<S>(b)));
  return (as<S>(a ^ b) < 0 ? -size : size) | as<U>(b == 0);
}
template <U (*divide)(U, U)> U remainder(U a, U b) { return (a - divide(a, b) * b) | as<U>(b == 0); }
// clang-format on

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Entry arithmetic_entries[] = {
    entry<divided>("div.u32"),
    entry<divided_signed>("div.s32"),
    entry<remainder<divided>>("rem.u32"),
    entry<remainder<divided_signed>>("rem.s32"),
    entry<on_shorts<less<U>>>("setp.lt.u16"),
    entry<on_shorts<greater<U>>>("setp.gt.u16"),
    entry<on_shorts<equal<U>>>("setp.eq.s16 setp.eq.b16"),
    entry<on_shorts<unequal<U>>>("setp.ne.s16 setp.ne.b16"),

    entry<bit_count>("popc.b32"),
    entry<funnel_left>("shf.l.wrap.b32"),
    entry<funnel_right>("shf.r.wrap.b32"),
    entry<short_shifted_right>("shr.u16"),
    entry<nearest_whole>("cvt.rni.f32.f32"),
    entry<whole_below>("cvt.rmi.f32.f32"),
    entry<whole_number<nearest_whole>>("cvt.rni.s32.f32"),
    entry<quotient>("div.rn.f32 div.full.f32"),
    entry<reciprocal>("rcp.rn.f32 rcp.approx.f32"),
    entry<square_root>("sqrt.rn.f32 sqrt.approx.f32"),
    entry<saturated>("cvt.sat.f32.f32"),
    entry<least_real>("min.f32"),
    entry<greatest_real>("max.f32"),
    entry<converted<F, U>>("cvt.rn.f32.u32"),
    entry<truncated>("cvt.rzi.s32.f32"),
    entry<truncated_unsigned>("cvt.rzi.u32.f32"),
};

}  // namespace
}  // namespace warpgrade::cpu_device::simd
