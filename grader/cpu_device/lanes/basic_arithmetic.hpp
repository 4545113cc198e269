#pragma once

// The commonest instructions, written once and used twice. After simd/lanewise.hpp, the types U, S and F are
// the processor's vectors, and each entry is a handler. After jit/symbols.hpp they are symbols that record
// what is done to them, and each entry adds to the code that is being compiled.
namespace warpgrade::cpu_device::simd {
namespace {

// clang-format off
template <class T> T same(T a) { return a; }
template <class T> T plus(T a, T b) { return a + b; }
template <class T> T minus(T a, T b) { return a - b; }
template <class T> T times(T a, T b) { return a * b; }
template <class T> T least(T a, T b) { return select(a < b, a, b); }
template <class T> T greatest(T a, T b) { return select(a > b, a, b); }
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

inline U inverted(U a) { return ~a; }
inline U magnitude(S a) { return select(a < 0, -as<U>(a), as<U>(a)); }
inline U chosen(U a, U b, U predicate) { return select(predicate != 0, a, b); }
inline U shifted_left(U a, U by) { return select(by < 32, a << (by & 31), U{}); }
inline U shifted_right(U a, U by) { return select(by < 32, a >> (by & 31), U{}); }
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
inline F opposite(F a) { return -a; }
inline F absolute(U a) { return as<F>(a & 0x7FFF'FFFF); }

inline Wide operator+(Wide a, Wide b) { return {a.low + b.low, a.high + b.high - as<U>(a.low + b.low < a.low)}; }
inline Wide operator-(Wide a, Wide b) { return {a.low - b.low, a.high - b.high + as<U>(a.low < b.low)}; }
inline Wide operator&(Wide a, Wide b) { return {a.low & b.low, a.high & b.high}; }
inline Wide operator|(Wide a, Wide b) { return {a.low | b.low, a.high | b.high}; }
inline Wide operator^(Wide a, Wide b) { return {a.low ^ b.low, a.high ^ b.high}; }
inline S operator==(Wide a, Wide b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }
inline S operator!=(Wide a, Wide b) { return ~(a == b); }
inline S operator<(Wide a, Wide b) { return select(a.high == b.high, a.low < b.low, a.high < b.high); }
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
inline U packed_halves(U low, U high) { return low_half(low) | high << 16; }
inline Wide packed_words(U low, U high) { return {low, high}; }
// clang-format on

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Entry basic_entries[] = {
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
    entry<opposite>("neg.f32"),
    entry<absolute>("abs.f32"),
    entry<converted<F, S>>("cvt.rn.f32.s32"),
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
    entry<packed_halves>("mov.b32"),
    entry<packed_words>("mov.b64"),
};

}  // namespace

}  // namespace warpgrade::cpu_device::simd
