#include <cmath>
#include <compare>

#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u64 truth(bool value) { return value ? ~u64{0} : 0; }

std::partial_ordering order_of(const Form& form, Type type, u64 a, u64 b) {
  if (type.is_float())
    return decode_float(a, type, form.has("ftz")) <=> decode_float(b, type, form.has("ftz"));
  if (type.is_signed()) return sign_extend(a, type.bits) <=> sign_extend(b, type.bits);
  return extend(a, type) <=> extend(b, type);
}

bool holds(const Form& form, Type type, u64 a, u64 b) {
  const std::partial_ordering order = order_of(form, type.element(), a, b);
  if (std::is_lt(order)) return form.has("ne lt le lo ls neu ltu leu num");
  if (std::is_gt(order)) return form.has("ne gt ge hi hs neu gtu geu num");
  if (std::is_eq(order)) return form.has("eq le ge ls hs equ leu geu num");
  return form.has("equ neu ltu leu gtu geu nan");
}

bool combine(const Form& form, bool value, u64 predicate) {
  const bool other = static_cast<u32>(predicate) != 0;
  if (form.has("and")) return value && other;
  if (form.has("or")) return value || other;
  return form.has("xor") ? value != other : value;
}

// The second result is the complement, or the upper half's comparison for a packed type.
ScalarResult set_predicate(const Form& form, const ScalarArguments& in) {
  const bool first = holds(form, form.type(), in[0], in[1]);
  const bool second = form.type().count == 2 ? holds(form, form.type(), in[0] >> 16, in[1] >> 16) : !first;
  return {truth(combine(form, first, in[2])), truth(combine(form, second, in[2]))};
}

ScalarResult set_value(const Form& form, const ScalarArguments& in) {
  const auto [to, from] = std::pair(form.types[0], form.types[1]);
  const u64 yes = to.is_float() ? encode_float(1, to.element()) : low_bits(to.bits / from.count);
  u64 result = 0;
  for (u32 shift = 0; shift < 16U * from.count; shift += 16) {
    if (combine(form, holds(form, from, in[0] >> shift, in[1] >> shift), in[2])) result |= yes << shift;
  }
  return result;
}

ScalarResult select_by_sign(const Form& form, const ScalarArguments& in) {
  return in[std::is_gteq(order_of(form, form.types[1], in[2], 0)) ? 0 : 1];
}

ScalarResult test_class(const Form& form, const ScalarArguments& in) {
  const double value = decode_float(in[0], form.type());
  if (std::isnan(value)) return truth(form.has("notanumber"));
  if (std::isinf(value)) return truth(form.has("infinite number"));
  const bool subnormal = value != decode_float(in[0], form.type(), true);
  return truth(subnormal ? form.has("finite number subnormal") : form.has("finite number normal"));
}

constexpr Modifiers relations = "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan ftz";

constexpr auto comparison_table = std::to_array<ScalarRule>({
    {Opcode::setp, 2, relations, set_predicate},
    {Opcode::setp, 3, relations | "and or xor", set_predicate},
    {Opcode::set, 2, relations, set_value},
    {Opcode::set, 3, relations | "and or xor", set_value},
    {Opcode::selp, 3, "",
     [](const Form&, const ScalarArguments& in) -> ScalarResult {
       return in[static_cast<u32>(in[2]) != 0 ? 0 : 1];
     }},
    {Opcode::slct, 3, "ftz", select_by_sign},
    {Opcode::testp, 1, "finite infinite number notanumber normal subnormal", test_class},
});

}  // namespace

std::span<const ScalarRule> comparison_rules() { return comparison_table; }

}  // namespace warpgrade::cpu_device
