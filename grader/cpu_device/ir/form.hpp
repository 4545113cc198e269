#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "cpu_device/ir/opcode.hpp"

namespace warpgrade::cpu_device {

// An instruction's text taken apart: "cvt.rn.f16.f32" has the opcode cvt, the modifier rn and two types.
struct Form {
  Opcode opcode = Opcode::unsupported;
  Modifiers modifiers;
  std::array<Type, 4> types{};
  std::array<bool, 2> column_major{};  // The `row` and `col` words, in order.
  u16 m = 0, n = 0, k = 0;             // A shape such as m16n8k16.
  // Cache hints change no result, and only these two matter to the model.
  bool skips_l1 = false;
  bool non_coherent = false;

  Type type() const { return types[0]; }
  const OpcodeProperties& properties() const { return properties_of(opcode); }
  bool is(std::same_as<Opcode> auto... any) const { return ((opcode == any) || ...); }
  bool has(Modifiers any) const { return modifiers.meets(any); }
  bool has_only(Modifiers allowed) const { return modifiers.within(allowed); }
  bool has_type(Type wanted) const { return std::ranges::count(types, wanted) != 0; }
  bool operator==(const Form&) const = default;
};

// The only place that reads an instruction's text. Throws Unsupported on a modifier that it does not know.
Form parse_form(std::string_view text);

// What each thread that executes it adds to the budget's count. It is a matter of the form alone, so that no
// change to the engine moves a timeout.
u32 weight_of(const Form& form);

}  // namespace warpgrade::cpu_device
