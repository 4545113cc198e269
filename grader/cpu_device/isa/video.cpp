// The "video" instructions behind intrinsics such as __vabsdiffu4, on whole registers or their parts.
#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

using PartFunction = s64 (*)(const Form&, s64, s64);

s64 part_sum(const Form& /*form*/, s64 a, s64 b) { return a + b; }
s64 part_difference(const Form& /*form*/, s64 a, s64 b) { return a - b; }
s64 part_distance(const Form& /*form*/, s64 a, s64 b) { return std::abs(a - b); }
s64 part_minimum(const Form& /*form*/, s64 a, s64 b) { return std::min(a, b); }
s64 part_maximum(const Form& /*form*/, s64 a, s64 b) { return std::max(a, b); }
s64 part_average(const Form& /*form*/, s64 a, s64 b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }

s64 part_comparison(const Form& form, s64 a, s64 b) {
  if (a == b) return form.has("eq le ge") ? 1 : 0;
  return (a < b ? form.has("ne lt le") : form.has("ne gt ge")) ? 1 : 0;
}

s64 part_shift(const Form& form, s64 a, s64 b) {
  const s64 amount = form.has("clamp") ? std::clamp<s64>(b, 0, 32) : b & 31;
  return form.is(Opcode::vshl) ? a << amount : a >> amount;
}

// A comparison names no type for its result.
ScalarResult on_parts(const Form& form, const ScalarArguments& in, PartFunction function) {
  const u8 bits = 32 / form.properties().elements;
  const u32 first_source = form.types[2].kind == Type::none ? 0 : 1;
  const Type to{form.type().kind, bits};
  u64 merged = 0;
  u64 total = in[2];
  for (u32 shift = 0; shift < 32; shift += bits) {
    const auto part = [&](u32 i) {
      return extend(in[i] >> shift, {form.types[first_source + i].kind, bits});
    };
    u64 value = function(form, static_cast<s64>(part(0)), static_cast<s64>(part(1)));
    if (form.has("sat")) value = clamp_to(static_cast<s64>(value), to);
    merged |= (value & low_bits(bits)) << shift;
    total += value;
  }
  return form.has("add") ? total : merged;
}

template <PartFunction function>
ScalarResult video(const Form& form, const ScalarArguments& in) {
  return on_parts(form, in, function);
}

constexpr Modifiers compared = "eq ne lt le gt ge add";

// vadd.sat and a following min or max are left out: GPUs do not compute them as the PTX manual says.
constexpr auto video_table = std::to_array<ScalarRule>({
    {Opcode::vadd, 2, "", video<part_sum>},
    {Opcode::vadd, 3, "add", video<part_sum>},
    {Opcode::vadd2, 3, "sat add", video<part_sum>},
    {Opcode::vadd4, 3, "sat add", video<part_sum>},
    {Opcode::vsub, 2, "sat", video<part_difference>},
    {Opcode::vsub, 3, "add", video<part_difference>},
    {Opcode::vsub2, 3, "sat add", video<part_difference>},
    {Opcode::vsub4, 3, "sat add", video<part_difference>},
    {Opcode::vabsdiff, 2, "sat", video<part_distance>},
    {Opcode::vabsdiff, 3, "add", video<part_distance>},
    {Opcode::vabsdiff2, 3, "sat add", video<part_distance>},
    {Opcode::vabsdiff4, 3, "sat add", video<part_distance>},
    {Opcode::vmin, 2, "sat", video<part_minimum>},
    {Opcode::vmin, 3, "add", video<part_minimum>},
    {Opcode::vmin2, 3, "sat add", video<part_minimum>},
    {Opcode::vmin4, 3, "sat add", video<part_minimum>},
    {Opcode::vmax, 2, "sat", video<part_maximum>},
    {Opcode::vmax, 3, "add", video<part_maximum>},
    {Opcode::vmax2, 3, "sat add", video<part_maximum>},
    {Opcode::vmax4, 3, "sat add", video<part_maximum>},
    {Opcode::vavrg2, 3, "sat add", video<part_average>},
    {Opcode::vavrg4, 3, "sat add", video<part_average>},
    {Opcode::vset2, 3, compared, video<part_comparison>},
    {Opcode::vset4, 3, compared, video<part_comparison>},
    {Opcode::vshl, 3, "clamp wrap add", video<part_shift>},
    {Opcode::vshr, 3, "clamp wrap add", video<part_shift>},
});

}  // namespace

std::span<const ScalarRule> video_rules() { return video_table; }

}  // namespace warpgrade::cpu_device
