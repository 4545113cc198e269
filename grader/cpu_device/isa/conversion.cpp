#include <cmath>

#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"
#include "cpu_device/memory/address_map.hpp"

namespace warpgrade::cpu_device {
namespace {

double round_to_whole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::zero: return std::trunc(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

u64 convert_integer(const Form& form, u64 bits) {
  const auto [to, from] = std::pair(form.types[0], form.types[1]);
  const u64 value = extend(bits, from);
  const bool negative = from.is_signed() && static_cast<s64>(value) < 0;
  if (to.is_float()) {
    const u64 rounded = encode_scaled(negative, negative ? -value : value, 0, to, rounding_of(form));
    return form.has("sat") ? finish_float(decode_float(rounded, to), to, form) : rounded;
  }
  if (!form.has("sat")) return extend(value, to);
  return clamp_to(exact(bits, from), to);
}

// A NaN's payload survives wherever the hardware only moves bits or uses its f64 unit.
u64 convert_float_nan(const Form& form, u64 bits) {
  const auto [to, from] = std::pair(form.types[0].element(), form.types[1]);
  if (form.has("sat")) return 0;
  if (to == from && form.has_only("")) return bits;
  if (from.kind == Type::bfloat && to == f32) return bits << 16;
  if (to.kind == Type::tensor_float) return (bits & ~low_bits(13)) - (form.has("satfinite") ? 1 << 13 : 0);
  if (form.has("ftz") && from == f32) bits = encode_float(NAN, f32);
  return to == f64 || from == f64 ? convert_nan(decode_float(bits, from), to) : encode_float(NAN, to);
}

u64 convert_float(const Form& form, u64 bits) {
  const auto [to, from] = std::pair(form.types[0].element(), form.types[1]);
  double value = decode_float(bits, from, form.has("ftz") && from == f32 && to != f16);
  if (form.has("rni rzi rmi rpi")) value = round_to_whole(value, rounding_of(form));
  if (to.is_float()) {
    if (std::isnan(value)) return convert_float_nan(form, bits);
    // Only f32 values are flushed.
    if (to != f32 && form.has("ftz") && !form.has("sat")) return encode_float(value, to, rounding_of(form));
    return finish_float(value, to, form);
  }
  if (std::isnan(value)) return from.bits == 64 || to.bits == 64 ? extend(u64{1} << (to.bits - 1), to) : 0;
  return clamp_to(static_cast<__int128_t>(std::clamp(value, -0x1p65, 0x1p65)), to);
}

ScalarResult convert(const Form& form, const ScalarArguments& in) {
  if (form.types[1].kind == Type::none) throw Unsupported("cvt with one type");
  return form.types[1].is_float() ? convert_float(form, in[0]) : convert_integer(form, in[0]);
}

// Two values narrowed into one register, the first above the second.
ScalarResult convert_pair(const Form& form, const ScalarArguments& in) {
  const u32 bits = form.type().bits;
  const auto narrowed = [&](u32 i) { return convert(form, {in[i]}).first & low_bits(bits); };
  return (in[2] << bits % 64 | narrowed(0)) << bits % 64 | narrowed(1);
}

u64 window_of(const Form& form) {
  if (form.has("shared")) return address_map::shared_window;
  if (form.has("local")) return address_map::local_window;
  return form.has("param") ? address_map::param_window : 0;
}

ScalarResult convert_address(const Form& form, const ScalarArguments& in) {
  const u64 window = window_of(form);
  if (window == 0) return in[0];
  return (form.has("to") ? 0 : window << 32) | static_cast<u32>(in[0]);
}

ScalarResult is_in_space(const Form& form, const ScalarArguments& in) {
  const u64 window = window_of(form);
  const bool inside =
      window != 0 ? in[0] >> 32 == window : address_map::space_of(in[0] >> 32) == Space::global;
  return inside ? ~u64{0} : 0;
}

constexpr auto conversion_table = std::to_array<ScalarRule>({
    {Opcode::mov, 1, "", [](const Form&, const ScalarArguments& in) -> ScalarResult { return in[0]; }},
    {Opcode::cvt, 1, "rn rz rm rp rna rni rzi rmi rpi ftz sat relu satfinite", convert},
    {Opcode::cvt, 2, "rn rz relu satfinite pack sat", convert_pair},
    {Opcode::cvt, 3, "pack sat", convert_pair},
    {Opcode::cvta, 1, "to global shared local const param", convert_address},
    {Opcode::isspacep, 1, "global shared local param", is_in_space},
});

}  // namespace

std::span<const ScalarRule> conversion_rules() { return conversion_table; }

}  // namespace warpgrade::cpu_device
