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
  return form.name == "vshl" ? a << amount : a >> amount;
}

// A digit at the end of the name is the number of parts. A comparison names no type for its result.
ScalarResult on_parts(const Form& form, const ScalarArguments& in, PartFunction function) {
  const u8 bits = form.name.ends_with('4') ? 8 : form.name.ends_with('2') ? 16 : 32;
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
    {"vadd", 2, "", video<part_sum>},
    {"vadd", 3, "add", video<part_sum>},
    {"vadd2", 3, "sat add", video<part_sum>},
    {"vadd4", 3, "sat add", video<part_sum>},
    {"vsub", 2, "sat", video<part_difference>},
    {"vsub", 3, "add", video<part_difference>},
    {"vsub2", 3, "sat add", video<part_difference>},
    {"vsub4", 3, "sat add", video<part_difference>},
    {"vabsdiff", 2, "sat", video<part_distance>},
    {"vabsdiff", 3, "add", video<part_distance>},
    {"vabsdiff2", 3, "sat add", video<part_distance>},
    {"vabsdiff4", 3, "sat add", video<part_distance>},
    {"vmin", 2, "sat", video<part_minimum>},
    {"vmin", 3, "add", video<part_minimum>},
    {"vmin2", 3, "sat add", video<part_minimum>},
    {"vmin4", 3, "sat add", video<part_minimum>},
    {"vmax", 2, "sat", video<part_maximum>},
    {"vmax", 3, "add", video<part_maximum>},
    {"vmax2", 3, "sat add", video<part_maximum>},
    {"vmax4", 3, "sat add", video<part_maximum>},
    {"vavrg2", 3, "sat add", video<part_average>},
    {"vavrg4", 3, "sat add", video<part_average>},
    {"vset2", 3, compared, video<part_comparison>},
    {"vset4", 3, compared, video<part_comparison>},
    {"vshl", 3, "clamp wrap add", video<part_shift>},
    {"vshr", 3, "clamp wrap add", video<part_shift>},
});

}  // namespace

std::span<const ScalarRule> video_rules() { return video_table; }

}  // namespace warpgrade::cpu_device
