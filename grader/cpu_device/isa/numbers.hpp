#pragma once

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr s64 sign_extend(u64 value, u32 bits) {
  return static_cast<s64>(value << (64 - bits)) >> (64 - bits);
}
// The value of an integer of this type, widened to 64 bits.
inline u64 extend(u64 value, Type type) {
  return type.is_signed() ? sign_extend(value, type.bits) : value & low_bits(type.bits);
}

inline __int128_t exact(u64 value, Type type) {
  return type.is_signed() ? __int128_t{sign_extend(value, type.bits)}
                          : __int128_t{value & low_bits(type.bits)};
}
// The nearest integer of this type, widened to 64 bits.
u64 clamp_to(__int128_t value, Type type);

enum class Rounding : u8 { nearest, zero, down, up, nearest_away };
Rounding rounding_of(const Form& form);

// A double holds every value of every float type exactly. Inline, for loops that know the type.
inline double decode_float(u64 bits, Type type) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.kind == Type::bfloat) bits <<= 16;
  if (type.kind == Type::tensor_float) bits &= ~low_bits(13);
  if (type.element() != f16) return std::bit_cast<float>(static_cast<u32>(bits));
  // A half's fields in a double's places are right but for the bias.
  const u64 fields = (bits & 0x8000) << 48 | (bits & 0x7FFF) << 42;
  if ((bits & 0x7C00) == 0x7C00) return std::bit_cast<double>(fields | u64{0x7FF} << 52);
  if ((bits & 0x7C00) == 0)
    return static_cast<double>(bits & 0x3FF) * ((bits & 0x8000) != 0 ? -0x1p-24 : 0x1p-24);
  return std::bit_cast<double>(fields + (u64{1023 - 15} << 52));
}
double decode_float(u64 bits, Type type, bool flush_subnormals);
// Any NaN becomes the type's canonical one, except in f64, which keeps payloads.
u64 encode_float(double value, Type type, Rounding rounding = Rounding::nearest);
// The float nearest to magnitude * 2^exponent.
u64 encode_scaled(bool negative, u64 magnitude, int exponent, Type type, Rounding rounding);
// The NaN of another type that keeps this one's sign and the top of its payload.
u64 convert_nan(double nan, Type type);
// Rounds a result, and applies the form's ftz, sat and relu.
u64 finish_float(double value, Type type, const Form& form);

}  // namespace warpgrade::cpu_device
