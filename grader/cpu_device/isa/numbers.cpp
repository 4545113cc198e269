#include "cpu_device/isa/numbers.hpp"

#include <cmath>

namespace warpgrade::cpu_device {
namespace {

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
  int padding_bits = 0;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  u64 infinity() const { return low_bits(exponent_bits) << fraction_bits; }
  u64 sign() const { return u64{1} << (exponent_bits + fraction_bits); }
};

// Inline, or its result would go through memory.
[[gnu::always_inline]] inline FloatFormat format_of(Type type) {
  if (type.kind == Type::bfloat) return {8, 7};
  if (type.kind == Type::tensor_float) return {8, 10, 13};
  if (type.bits == 16) return {5, 10};
  return type.bits == 32 ? FloatFormat{8, 23} : FloatFormat{11, 52};
}

bool is_subnormal(u64 bits, Type type) {
  const FloatFormat format = format_of(type);
  return (bits >> format.padding_bits & format.infinity()) == 0;
}

u64 sign_only(u64 bits, Type type) { return bits & u64{1} << (type.bits - 1); }

// `rest` holds the dropped bits as a fraction of the last place.
bool rounds_away(Rounding rounding, bool negative, u64 kept, u64 rest) {
  constexpr u64 half = u64{1} << 63;
  switch (rounding) {
    case Rounding::nearest: return rest > half || (rest == half && (kept & 1) != 0);
    case Rounding::nearest_away: return rest >= half;
    case Rounding::down: return negative && rest != 0;
    case Rounding::up: return !negative && rest != 0;
    default: return false;
  }
}

}  // namespace

u64 clamp_to(__int128_t value, Type type) {
  const __int128_t highest = low_bits(type.bits - (type.is_signed() ? 1 : 0));
  return static_cast<u64>(std::clamp<__int128_t>(value, type.is_signed() ? -highest - 1 : 0, highest));
}

Rounding rounding_of(const Form& form) {
  if (form.has("rz rzi")) return Rounding::zero;
  if (form.has("rm rmi")) return Rounding::down;
  if (form.has("rp rpi")) return Rounding::up;
  return form.has("rna") ? Rounding::nearest_away : Rounding::nearest;
}

double decode_float(u64 bits, Type type, bool flush_subnormals) {
  return decode_float(flush_subnormals && is_subnormal(bits, type) ? sign_only(bits, type) : bits, type);
}

u64 encode_scaled(bool negative, u64 magnitude, int exponent, Type type, Rounding rounding) {
  const FloatFormat format = format_of(type);
  const u64 sign = negative ? format.sign() : 0;
  if (magnitude == 0) return sign << format.padding_bits;
  const int leading = std::countl_zero(magnitude);
  magnitude <<= leading;
  const int biased = exponent + 63 - leading + format.bias();
  const int dropped = 63 - format.fraction_bits + std::max(1 - biased, 0);
  const u64 kept = dropped < 64 ? magnitude >> dropped : 0;
  const u64 rest = dropped <= 64 ? magnitude << (64 - dropped) : 1;
  // The leading one, and a carry out of the fraction, add to the exponent field.
  u64 bits = (static_cast<u64>(std::max(biased - 1, 0)) << format.fraction_bits) + kept +
             (rounds_away(rounding, negative, kept, rest) ? 1 : 0);
  if (bits >= format.infinity())
    bits = format.infinity() - (rounds_away(rounding, negative, 0, ~u64{0}) ? 0 : 1);
  return (sign | bits) << format.padding_bits;
}

u64 encode_float(double value, Type type, Rounding rounding) {
  const u64 bits = std::bit_cast<u64>(value);
  if (type.bits == 64) return bits;
  const FloatFormat format = format_of(type);
  if (std::isnan(value)) return (format.sign() - 1) << format.padding_bits;
  if (type == f32 && rounding == Rounding::nearest) return std::bit_cast<u32>(static_cast<float>(value));
  const bool negative = std::signbit(value);
  if (std::isinf(value)) return ((negative ? format.sign() : 0) | format.infinity()) << format.padding_bits;
  const int biased = static_cast<int>(bits >> 52 & 0x7FF);
  const u64 magnitude = (bits & low_bits(52)) | (biased != 0 ? u64{1} << 52 : 0);
  return encode_scaled(negative, magnitude, std::max(biased, 1) - 1075, type, rounding);
}

u64 convert_nan(double nan, Type type) {
  const FloatFormat format = format_of(type);
  const u64 payload = (std::bit_cast<u64>(nan) & low_bits(52)) | u64{1} << 51;
  return (std::signbit(nan) ? format.sign() : 0) | format.infinity() | payload >> (52 - format.fraction_bits);
}

u64 finish_float(double value, Type type, const Form& form) {
  if (form.has("sat")) value = value > 0 ? std::min(value, 1.0) : 0.0;
  if (form.has("relu") && value <= 0) value = 0;
  u64 bits = encode_float(value, type, rounding_of(form));
  if (form.has("satfinite") && std::isinf(decode_float(bits, type)))
    bits -= u64{1} << format_of(type).padding_bits;
  if (!form.has("ftz") || std::abs(value) >= 1) return bits;
  // The hardware rounds as if the exponent had no lower limit, and flushes after that.
  const double doubled = decode_float(encode_float(2 * value, type, rounding_of(form)), type);
  return std::abs(doubled) < std::ldexp(2.0, 1 - format_of(type).bias()) ? sign_only(bits, type) : bits;
}

}  // namespace warpgrade::cpu_device
