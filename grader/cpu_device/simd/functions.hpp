#pragma once

#include <numbers>

#include "cpu_device/lanes/tiles.hpp"
#include "cpu_device/simd/doubles.hpp"

// What the maths library and fast-math forms are made of, to the same bits as the scalar rules.
namespace warpgrade::cpu_device::simd {
namespace {

inline S is_tiny(F a) { return (as<U>(a) << 1) - 1 < 0x0200'0000; }
inline PartialResult unless_tiny(F result, S declined) {
  return {as<U>(result), declined | is_tiny(result) | is_nan(result)};
}

// A form that flushes subnormal numbers differs only near them.
template <auto function, class... Floats>
PartialResult flushing(Floats... in) {
  return unless_tiny(function(in...), (is_tiny(in) | ...));
}

// It multiplies by a reciprocal, which underflows for the largest divisors.
inline PartialResult approximate_quotient(F a, F b) {
  return unless_tiny(a / b, is_tiny(a) | is_tiny(b) | (absolute(as<U>(b)) > 0x1p126F));
}

// The scalar rule rounds the library's double. One within 2^-41 of it gives the same float, except near a
// tie.
template <auto function, class... Floats>
PartialResult through_doubles(S declined, Floats... in) {
  const Doubles first = function(half_as_doubles<0>(in)...);
  const Doubles second = function(half_as_doubles<1>(in)...);
  const F above = floats_of_halves(first * (1 + 0x1p-40), second * (1 + 0x1p-40));
  const F below = floats_of_halves(first * (1 - 0x1p-40), second * (1 - 0x1p-40));
  return unless_tiny(above, declined | (above != below));
}

inline S is_ordinary_size(F a) { return (a > 0x1p-126F) & (a < 0x1p127F); }

// One step of Halley's method from the root in single precision.
inline Doubles better_root(Doubles a, Doubles guess) {
  const Doubles error = 1 - a * guess * guess;
  return plus_product(guess, guess * error, plus_product(Doubles{} + 0.5, error, Doubles{} + 0.375));
}
inline PartialResult reciprocal_root(F a) {
  return through_doubles<better_root>(~is_ordinary_size(a), a, 1 / square_root(a));
}

// Taylor's series for the fraction, with the whole part added to the exponent.
inline Doubles exponential(Doubles a) {
  constexpr double shifter = 0x1.8p52;
  constexpr auto terms = [] {
    std::array<double, 12> all{1};
    for (u32 power = 1; power < all.size(); ++power) all[power] = all[power - 1] * std::numbers::ln2 / power;
    return all;
  }();
  const Doubles whole = a + shifter;
  const Doubles fraction = a - (whole - shifter);
  Doubles sum{};
  unrolled<terms.size()>(
      [&](u32 step) { sum = plus_product(Doubles{} + terms[terms.size() - 1 - step], sum, fraction); });
  return as<Doubles>(as<Pairs>(sum) + (as<Pairs>(whole) << 52));
}
inline PartialResult power_of_two(F a) {
  return through_doubles<exponential>(is_nan(a), least(greatest(a, F{} - 200), F{} + 200));
}

// The series of 2 artanh((m - 1) / (m + 1)), for a mantissa m near 1.
inline Doubles logarithm_of_parts(Doubles mantissa, Doubles exponent) {
  constexpr u32 terms = 10;
  const Doubles ratio = (mantissa - 1) / (mantissa + 1);
  Doubles sum{};
  unrolled<terms>(
      [&](u32 step) { sum = plus_product(Doubles{} + 1.0 / (2 * (terms - step) - 1), sum, ratio * ratio); });
  return sum * ratio * (2 / std::numbers::ln2) + exponent;
}
inline PartialResult logarithm(F a) {
  constexpr u32 root_of_half = 0x3F35'04F3;
  const U exponent = as<U>(as<S>(as<U>(a) - root_of_half) >> 23);
  const F mantissa = as<F>(as<U>(a) - (exponent << 23));
  return through_doubles<logarithm_of_parts>(~is_ordinary_size(a), mantissa, converted<F>(as<S>(exponent)));
}

// Rounded to nearest, and then a step down if that was too much. It takes a small product and a large addend,
// as expf() has them: then the addend less the sum is exact, and the error has the right sign.
inline PartialResult fused_downwards(F a, F b, F c) {
  const F nearest = fused(a, b, c);
  const S too_much = fused(a, b, c - nearest) < 0;
  const auto is_moderate = [](F x) { return (x == 0) | (absolute(as<U>(x)) > 0x1p-30F); };
  const S fits =
      (c > 1) & (c < 0x1p100F) & (nearest > c * 0.5F) & (nearest < c * 2) & is_moderate(a) & is_moderate(b);
  return {as<U>(as<S>(nearest) + too_much), ~fits};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Entry function_entries[] = {
    entry<power_of_two>("ex2.approx.f32 ex2.approx.ftz.f32"),
    entry<logarithm>("lg2.approx.f32 lg2.approx.ftz.f32"),
    entry<reciprocal_root>("rsqrt.approx.f32 rsqrt.approx.ftz.f32"),
    entry<fused_downwards>("fma.rm.f32 fma.rm.ftz.f32"),
    entry<approximate_quotient>("div.approx.f32 div.approx.ftz.f32"),

    entry<flushing<reciprocal, F>>("rcp.approx.ftz.f32 rcp.rn.ftz.f32"),
    entry<flushing<square_root, F>>("sqrt.approx.ftz.f32 sqrt.rn.ftz.f32"),
    entry<flushing<quotient, F, F>>("div.full.ftz.f32 div.rn.ftz.f32"),
    entry<flushing<plus<F>, F, F>>("add.ftz.f32"),
    entry<flushing<minus<F>, F, F>>("sub.ftz.f32"),
    entry<flushing<times<F>, F, F>>("mul.ftz.f32"),
    entry<flushing<fused_floats, F, F, F>>("fma.rn.ftz.f32"),
    entry<flushing<least_real, F, F>>("min.ftz.f32"),
    entry<flushing<greatest_real, F, F>>("max.ftz.f32"),
};

}  // namespace

}  // namespace warpgrade::cpu_device::simd
