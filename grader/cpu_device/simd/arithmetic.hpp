#pragma once

#include "cpu_device/simd/lanewise.hpp"

// The common forms of the scalar rules, for a whole warp at once.
namespace warpgrade::cpu_device::simd {
namespace {

// clang-format off
template <class T> T same(T a) { return a; }
template <class T> T plus(T a, T b) { return a + b; }
template <class T> T minus(T a, T b) { return a - b; }
template <class T> T times(T a, T b) { return a * b; }
template <class T> T least(T a, T b) { return a < b ? a : b; }
template <class T> T greatest(T a, T b) { return a > b ? a : b; }
template <class T> T negated(T a) { return T{} - a; }
template <class T> T times_plus(T a, T b, T c) { return a * b + c; }
template <class T> T both(T a, T b) { return a & b; }
template <class T> T either(T a, T b) { return a | b; }
template <class T> T differing(T a, T b) { return a ^ b; }
template <class T> S equal(T a, T b) { return a == b; }
template <class T> S unequal(T a, T b) { return a != b; }
template <class T> S less(T a, T b) { return a < b; }
template <class T> S at_most(T a, T b) { return a <= b; }
template <class T> S greater(T a, T b) { return b < a; }
template <class T> S at_least(T a, T b) { return b <= a; }
template <S (*relation)(F, F)> S unless(F a, F b) { return ~relation(a, b); }
template <class To, class From> To converted(From a) { return __builtin_convertvector(a, To); }

inline U inverted(U a) { return ~a; }
inline U magnitude(S a) { return a < 0 ? -as<U>(a) : as<U>(a); }
inline U chosen(U a, U b, U predicate) { return predicate != 0 ? a : b; }
inline U shifted_left(U a, U by) { return by < 32 ? a << (by & 31) : U{}; }
inline U shifted_right(U a, U by) { return by < 32 ? a >> (by & 31) : U{}; }
inline S shifted_signed(S a, U by) { return a >> as<S>(least(by, splat(31))); }
inline U low_half(U a) { return a & 0xFFFF; }
inline S signed_low_half(U a) { return as<S>(a << 16) >> 16; }
inline U product_of_halves(U a, U b) { return low_half(a) * low_half(b); }
inline S signed_product_of_halves(U a, U b) { return signed_low_half(a) * signed_low_half(b); }
inline U low_mask(U bits) { return shifted_left(splat(1), bits & 0xFF) - 1; }
inline U field_of(U a, U position, U bits) { return shifted_right(a, position & 0xFF) & low_mask(bits); }
inline U with_field(U field, U a, U position, U bits) {
  return a ^ ((a ^ shifted_left(field, position & 0xFF)) & shifted_left(low_mask(bits), position & 0xFF));
}

inline F fused_floats(F a, F b, F c) { return fused(a, b, c); }
inline F quotient(F a, F b) { return a / b; }
inline F reciprocal(F a) { return 1 / a; }
inline F saturated(F a) { return a > 0 ? least(a, F{} + 1) : F{}; }
inline F opposite(F a) { return -a; }
inline F absolute(U a) { return as<F>(a & 0x7FFF'FFFF); }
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
template <S (*relation)(U, U)> S on_shorts(U a, U b) { return relation(low_half(a), low_half(b)); }


inline D operator+(D a, D b) { return {a.even + b.even, a.odd + b.odd}; }
inline D operator-(D a, D b) { return {a.even - b.even, a.odd - b.odd}; }
inline D operator*(D a, D b) { return {a.even * b.even, a.odd * b.odd}; }
inline D fused_doubles(D a, D b, D c) { return {fused(a.even, b.even, c.even), fused(a.odd, b.odd, c.odd)}; }
inline D widened(F a) {
  const auto exact = [](Pairs lanes) { return converted<Doubles>(as<HalfF>(converted<HalfU>(lanes))); };
  return {exact(as<Pairs>(a)), exact(as<Pairs>(a) >> 32)};
}

inline Wide operator+(Wide a, Wide b) { return {a.low + b.low, a.high + b.high - as<U>(a.low + b.low < a.low)}; }
inline Wide operator-(Wide a, Wide b) { return {a.low - b.low, a.high - b.high + as<U>(a.low < b.low)}; }
inline Wide operator&(Wide a, Wide b) { return {a.low & b.low, a.high & b.high}; }
inline Wide operator|(Wide a, Wide b) { return {a.low | b.low, a.high | b.high}; }
inline Wide operator^(Wide a, Wide b) { return {a.low ^ b.low, a.high ^ b.high}; }
inline S operator==(Wide a, Wide b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }
inline S operator!=(Wide a, Wide b) { return ~(a == b); }
inline S operator<(Wide a, Wide b) { return a.high == b.high ? a.low < b.low : a.high < b.high; }
inline S operator<=(Wide a, Wide b) { return ~(b < a); }
template <S (*relation)(Wide, Wide)> S as_signed(Wide a, Wide b) {
  return relation({a.low, a.high ^ 0x8000'0000}, {b.low, b.high ^ 0x8000'0000});
}

inline Wide zero_extended(U a) { return {a, U{}}; }
inline Wide sign_extended(S a) { return {as<U>(a), as<U>(a >> 31)}; }
inline Wide chosen_wide(Wide a, Wide b, U predicate) { return {chosen(a.low, b.low, predicate), chosen(a.high, b.high, predicate)}; }
template <S (*relation)(Wide, Wide)> Wide first_if(Wide a, Wide b) { return chosen_wide(a, b, as<U>(relation(a, b))); }
inline Wide wide_left(Wide a, U by) {
  return {shifted_left(a.low, by), shifted_left(a.high, by) | shifted_right(a.low, 32 - by) | shifted_left(a.low, by - 32)};
}
inline Wide wide_right(Wide a, U by) {
  return {shifted_right(a.low, by) | shifted_left(a.high, 32 - by) | shifted_right(a.high, by - 32), shifted_right(a.high, by)};
}
inline Wide wide_right_signed(Wide a, U by) {
  const Wide sign{as<U>(as<S>(a.high) >> 31), as<U>(as<S>(a.high) >> 31)};
  return wide_right(a ^ sign, by) ^ sign;
}
inline Wide full_product(U a, U b) {
  return from_lanes(multiply_even(a, b), multiply_even(as<U>(as<Pairs>(a) >> 32), as<U>(as<Pairs>(b) >> 32)));
}
inline Wide signed_product(U a, U b) {
  const Wide product = full_product(a, b);
  return {product.low, product.high - (as<U>(as<S>(a) >> 31) & b) - (as<U>(as<S>(b) >> 31) & a)};
}
inline Wide operator*(Wide a, Wide b) {
  const Wide product = full_product(a.low, b.low);
  return {product.low, product.high + a.low * b.high + a.high * b.low};
}
template <Wide (*product)(U, U)> U high_word(U a, U b) { return product(a, b).high; }
template <Wide (*product)(U, U)> Wide product_plus(U a, U b, Wide c) { return product(a, b) + c; }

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
    entry<same<U>>("mov.b32 cvt.u32.u64 cvt.s32.s64 cvt.u32.s64 cvt.s32.u64"),
    entry<same<Wide>>("mov.b64 cvta.to.global.u64 cvta.global.u64"),
    entry<plus<U>>("add.s32 add.u32 add.s16 add.u16"),
    entry<minus<U>>("sub.s32 sub.u32 sub.s16 sub.u16"),
    entry<times<U>>("mul.lo.s32 mul.lo.u32 mul.lo.s16 mul.lo.u16"),
    entry<times_plus<U>>("mad.lo.s32 mad.lo.u32"),
    entry<high_word<full_product>>("mul.hi.u32"),
    entry<high_word<signed_product>>("mul.hi.s32"),
    entry<full_product>("mul.wide.u32"),
    entry<signed_product>("mul.wide.s32"),
    entry<product_of_halves>("mul.wide.u16"),
    entry<signed_product_of_halves>("mul.wide.s16"),
    entry<product_plus<full_product>>("mad.wide.u32"),
    entry<product_plus<signed_product>>("mad.wide.s32"),
    entry<divided>("div.u32"),
    entry<divided_signed>("div.s32"),
    entry<remainder<divided>>("rem.u32"),
    entry<remainder<divided_signed>>("rem.s32"),
    entry<negated<U>>("neg.s32"),
    entry<magnitude>("abs.s32"),
    entry<least<S>>("min.s32"),
    entry<least<U>>("min.u32"),
    entry<greatest<S>>("max.s32"),
    entry<greatest<U>>("max.u32"),
    entry<both<U>>("and.b32 and.b16 and.pred"),
    entry<either<U>>("or.b32 or.b16 or.pred"),
    entry<differing<U>>("xor.b32 xor.b16 xor.pred"),
    entry<inverted>("not.b32 not.b16 not.pred"),
    entry<shifted_left>("shl.b32 shl.b16"),
    entry<shifted_right>("shr.u32 shr.b32"),
    entry<shifted_signed>("shr.s32"),
    entry<field_of>("bfe.u32"),
    entry<with_field>("bfi.b32"),
    entry<chosen>("selp.b32 selp.u32 selp.s32 selp.f32 selp.b16 selp.u16"),
    entry<low_half>("cvt.u32.u16 cvt.u16.u32"),
    entry<signed_low_half>("cvt.s32.s16"),
    entry<equal<U>>("setp.eq.s32 setp.eq.u32 setp.eq.b32"),
    entry<unequal<U>>("setp.ne.s32 setp.ne.u32 setp.ne.b32"),
    entry<on_shorts<equal<U>>>("setp.eq.s16 setp.eq.b16"),
    entry<on_shorts<unequal<U>>>("setp.ne.s16 setp.ne.b16"),
    entry<less<S>>("setp.lt.s32"),
    entry<at_most<S>>("setp.le.s32"),
    entry<greater<S>>("setp.gt.s32"),
    entry<at_least<S>>("setp.ge.s32"),
    entry<less<U>>("setp.lt.u32"),
    entry<at_most<U>>("setp.le.u32"),
    entry<greater<U>>("setp.gt.u32"),
    entry<at_least<U>>("setp.ge.u32"),

    entry<zero_extended>("cvt.u64.u32 cvt.s64.u32"),
    entry<sign_extended>("cvt.s64.s32 cvt.u64.s32"),
    entry<plus<Wide>>("add.s64 add.u64"),
    entry<minus<Wide>>("sub.s64 sub.u64"),
    entry<times<Wide>>("mul.lo.s64 mul.lo.u64"),
    entry<times_plus<Wide>>("mad.lo.s64 mad.lo.u64"),
    entry<negated<Wide>>("neg.s64"),
    entry<first_if<less<Wide>>>("min.u64"),
    entry<first_if<greater<Wide>>>("max.u64"),
    entry<first_if<as_signed<less<Wide>>>>("min.s64"),
    entry<first_if<as_signed<greater<Wide>>>>("max.s64"),
    entry<both<Wide>>("and.b64"),
    entry<either<Wide>>("or.b64"),
    entry<differing<Wide>>("xor.b64"),
    entry<wide_left>("shl.b64"),
    entry<wide_right>("shr.u64 shr.b64"),
    entry<wide_right_signed>("shr.s64"),
    entry<chosen_wide>("selp.b64 selp.u64 selp.s64 selp.f64"),
    entry<equal<Wide>>("setp.eq.s64 setp.eq.u64 setp.eq.b64"),
    entry<unequal<Wide>>("setp.ne.s64 setp.ne.u64 setp.ne.b64"),
    entry<less<Wide>>("setp.lt.u64"),
    entry<at_most<Wide>>("setp.le.u64"),
    entry<greater<Wide>>("setp.gt.u64"),
    entry<at_least<Wide>>("setp.ge.u64"),
    entry<as_signed<less<Wide>>>("setp.lt.s64"),
    entry<as_signed<at_most<Wide>>>("setp.le.s64"),
    entry<as_signed<greater<Wide>>>("setp.gt.s64"),
    entry<as_signed<at_least<Wide>>>("setp.ge.s64"),

    entry<plus<F>>("add.f32 add.rn.f32"),
    entry<minus<F>>("sub.f32 sub.rn.f32"),
    entry<times<F>>("mul.f32 mul.rn.f32"),
    entry<fused_floats>("fma.rn.f32"),
    entry<quotient>("div.rn.f32"),
    entry<reciprocal>("rcp.rn.f32"),
    entry<square_root>("sqrt.rn.f32"),
    entry<saturated>("cvt.sat.f32.f32"),
    entry<opposite>("neg.f32"),
    entry<absolute>("abs.f32"),
    entry<least_real>("min.f32"),
    entry<greatest_real>("max.f32"),
    entry<converted<F, S>>("cvt.rn.f32.s32"),
    entry<converted<F, U>>("cvt.rn.f32.u32"),
    entry<truncated>("cvt.rzi.s32.f32"),
    entry<truncated_unsigned>("cvt.rzi.u32.f32"),
    entry<from_half>("cvt.f32.f16"),
    entry<to_half>("cvt.rn.f16.f32"),
    entry<on_halves<plus<F>>>("add.f16"),
    entry<on_halves<times<F>>>("mul.f16"),
    entry<plus<D>>("add.f64 add.rn.f64"),
    entry<minus<D>>("sub.f64 sub.rn.f64"),
    entry<times<D>>("mul.f64 mul.rn.f64"),
    entry<fused_doubles>("fma.rn.f64"),
    entry<widened>("cvt.f64.f32"),
    entry<equal<F>>("setp.eq.f32"),
    entry<unequal<F>>("setp.neu.f32"),
    entry<less<F>>("setp.lt.f32"),
    entry<at_most<F>>("setp.le.f32"),
    entry<greater<F>>("setp.gt.f32"),
    entry<at_least<F>>("setp.ge.f32"),
    entry<unless<less<F>>>("setp.geu.f32"),
    entry<unless<at_most<F>>>("setp.gtu.f32"),
    entry<unless<greater<F>>>("setp.leu.f32"),
    entry<unless<at_least<F>>>("setp.ltu.f32"),
};

}  // namespace
}  // namespace warpgrade::cpu_device::simd
