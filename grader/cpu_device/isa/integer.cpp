#include <cstdlib>

#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

using In = ScalarArguments;
using Out = ScalarResult;
using s128 = __int128_t;

// The second result is the carry.
Out add_with_carry(const Form& form, u64 a, u64 b, u64 carry) {
  const Type type = form.type();
  if (form.has("sat")) return clamp_to(exact(a, type) + exact(b, type) + carry, type);
  const s128 sum = s128{a & low_bits(type.bits)} + (b & low_bits(type.bits)) + carry;
  return {static_cast<u64>(sum), static_cast<u64>(sum >> type.bits)};
}

u64 product(const Form& form, u64 a, u64 b) {
  const auto full = static_cast<__uint128_t>(exact(a, form.type())) * exact(b, form.type());
  return static_cast<u64>(form.has("hi") ? full >> form.type().bits : full);
}

u64 product24(const Form& form, u64 a, u64 b) {
  const Type narrow{form.type().kind, 24};
  return extend(a, narrow) * extend(b, narrow) >> (form.has("hi") ? 16 : 0);
}

Out multiply_add(const Form& form, const In& in) {
  const u64 term = product(form, in[0], in[1]);
  return form.has("wide") ? term + in[2] : add_with_carry(form, term, in[2], in[3] & 1);
}

// Division by zero is unspecified; the hardware gives all ones.
Out divide(const Form& form, const In& in) {
  const Type type = form.type();
  const u64 a = extend(in[0], type);
  const u64 b = extend(in[1], type);
  const bool remainder = form.is(Opcode::rem);
  if (b == 0) return ~u64{0};
  if (!type.is_signed()) return remainder ? a % b : a / b;
  if (b == ~u64{0}) return remainder ? 0 : -a;
  return remainder ? static_cast<s64>(a) % static_cast<s64>(b) : static_cast<s64>(a) / static_cast<s64>(b);
}

Out shift_right(const Form& form, const In& in) {
  return static_cast<u64>(exact(in[0], form.type()) >> std::min<u32>(in[1], 64));
}

Out funnel_shift(const Form& form, const In& in) {
  const u32 amount = form.has("clamp") ? std::min<u32>(in[2], 32) : in[2] & 31;
  const u64 both = in[1] << 32 | static_cast<u32>(in[0]);
  return form.has("l") ? both << amount >> 32 : both >> amount;
}

Out reverse_bits(const Form& form, const In& in) {
  u64 reversed = 0;
  for (u32 bit = 0; bit < form.type().bits; ++bit) reversed = reversed << 1 | (in[0] >> bit & 1);
  return reversed;
}

Out find_top_bit(const Form& form, const In& in) {
  const s128 value = exact(in[0], form.type());
  const int width = static_cast<int>(std::bit_width(static_cast<u64>(value < 0 ? ~value : value)));
  if (width == 0) return ~u64{0};
  return form.has("shiftamt") ? form.type().bits - width : width - 1;
}

Out find_nth_bit(const Form& /*form*/, const In& in) {
  const auto offset = static_cast<s32>(in[2]);
  u32 position = in[1];
  if (offset == 0) return position < 32 && (in[0] >> position & 1) != 0 ? position : ~u64{0};
  for (s64 left = std::abs(s64{offset}); position<32; position += offset> 0 ? 1 : -1) {
    if ((in[0] >> position & 1) != 0 && --left == 0) return position;
  }
  return ~u64{0};
}

Out extract_field(const Form& form, const In& in) {
  const u32 length = std::min<u32>(in[2] & 0xFF, 64);
  if (length == 0) return 0;
  const auto shifted = static_cast<u64>(exact(in[0], form.type()) >> std::min<u32>(in[1] & 0xFF, 64));
  return extend(shifted, {form.type().kind, static_cast<u8>(length)});
}

Out insert_field(const Form& /*form*/, const In& in) {
  const u32 position = in[2] & 0xFF;
  if (position >= 64) return in[1];
  const u64 field = low_bits(in[3] & 0xFF) << position;
  return (in[1] & ~field) | (in[0] << position & field);
}

u32 byte_selectors(const Form& form, u32 control) {
  const auto pick = [&](const std::array<u32, 4>& choices) { return choices[control & 3]; };
  if (form.has("f4e")) return pick({0x3210, 0x4321, 0x5432, 0x6543});
  if (form.has("b4e")) return pick({0x5670, 0x6701, 0x7012, 0x0123});
  if (form.has("rc8")) return pick({0x0000, 0x1111, 0x2222, 0x3333});
  if (form.has("ecl")) return pick({0x3210, 0x3211, 0x3222, 0x3333});
  if (form.has("ecr")) return pick({0x0000, 0x1110, 0x2210, 0x3210});
  return form.has("rc16") ? pick({0x1010, 0x3232, 0x1010, 0x3232}) : control;
}

Out permute_bytes(const Form& form, const In& in) {
  const u64 both = in[1] << 32 | static_cast<u32>(in[0]);
  const u32 selectors = byte_selectors(form, in[2]);
  u64 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    const u32 selector = selectors >> 4 * i;
    const u64 byte = both >> 8 * (selector & 7) & 0xFF;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

Out lookup_logic(const Form& /*form*/, const In& in) {
  u64 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    const auto literal = [&](u32 input) { return (row & 4 >> input) != 0 ? in[input] : ~in[input]; };
    if ((in[3] >> row & 1) != 0) result |= literal(0) & literal(1) & literal(2);
  }
  return result;
}

Out dot_product(const Form& form, const In& in) {
  const u8 bits = form.is(Opcode::dp4a) ? 8 : 16;
  const u64 bytes = in[1] >> (form.has("hi") ? 16 : 0);
  u64 sum = in[2];
  for (u32 i = 0; i < 32U / bits; ++i) {
    sum += extend(in[0] >> bits * i, {form.types[0].kind, bits}) *
           extend(bytes >> 8 * i, {form.types[1].kind, 8});
  }
  return sum;
}

u32 field_bound(const Form& form, u64 value) {
  return form.has("clamp") ? std::min<u32>(value, 32) : value & 31;
}

u64 magnitude_of(s128 value) { return static_cast<u64>(value < 0 ? -value : value); }

bool is_less(const Form& form, const In& in) { return exact(in[0], form.type()) < exact(in[1], form.type()); }

Out subtract(const Form& form, u64 a, u64 b, u64 carry) { return add_with_carry(form, a, ~b, carry); }

// A borrow is kept as the absence of a carry, as in the hardware.
constexpr auto integer_table = std::to_array<ScalarRule>({
    {Opcode::add, 2, "sat cc",
     [](const Form& f, const In& in) { return add_with_carry(f, in[0], in[1], 0); }},
    {Opcode::addc, 3, "cc",
     [](const Form& f, const In& in) { return add_with_carry(f, in[0], in[1], in[2] & 1); }},
    {Opcode::sub, 2, "sat cc", [](const Form& f, const In& in) { return subtract(f, in[0], in[1], 1); }},
    {Opcode::subc, 3, "cc", [](const Form& f, const In& in) { return subtract(f, in[0], in[1], in[2] & 1); }},
    {Opcode::mul, 2, "lo hi wide",
     [](const Form& f, const In& in) -> Out { return product(f, in[0], in[1]); }},
    {Opcode::mad, 3, "lo hi wide sat cc", multiply_add},
    {Opcode::madc, 4, "lo hi cc", multiply_add},
    {Opcode::mul24, 2, "lo hi",
     [](const Form& f, const In& in) -> Out { return product24(f, in[0], in[1]); }},
    {Opcode::mad24, 3, "lo hi sat",
     [](const Form& f, const In& in) { return add_with_carry(f, product24(f, in[0], in[1]), in[2], 0); }},
    {Opcode::sad, 3, "",
     [](const Form& f, const In& in) -> Out {
       return in[2] + magnitude_of(exact(in[0], f.type()) - exact(in[1], f.type()));
     }},
    {Opcode::div, 2, "", divide},
    {Opcode::rem, 2, "", divide},
    {Opcode::abs, 1, "",
     [](const Form& f, const In& in) -> Out { return magnitude_of(exact(in[0], f.type())); }},
    {Opcode::neg, 1, "", [](const Form&, const In& in) -> Out { return -in[0]; }},
    {Opcode::min, 2, "", [](const Form& f, const In& in) -> Out { return in[is_less(f, in) ? 0 : 1]; }},
    {Opcode::max, 2, "", [](const Form& f, const In& in) -> Out { return in[is_less(f, in) ? 1 : 0]; }},
    {Opcode::and_, 2, "", [](const Form&, const In& in) -> Out { return in[0] & in[1]; }},
    {Opcode::or_, 2, "", [](const Form&, const In& in) -> Out { return in[0] | in[1]; }},
    {Opcode::xor_, 2, "", [](const Form&, const In& in) -> Out { return in[0] ^ in[1]; }},
    {Opcode::not_, 1, "", [](const Form&, const In& in) -> Out { return ~in[0]; }},
    {Opcode::cnot, 1, "",
     [](const Form& f, const In& in) -> Out { return extend(in[0], f.type()) == 0 ? 1 : 0; }},
    {Opcode::lop3, 4, "", lookup_logic},
    {Opcode::shl, 2, "",
     [](const Form&,
        const In& in) -> Out { return static_cast<u32>(in[1]) < 64 ? in[0] << (in[1] & 63) : 0; }},
    {Opcode::shr, 2, "", shift_right},
    {Opcode::shf, 3, "l r wrap clamp", funnel_shift},
    {Opcode::popc, 1, "",
     [](const Form& f, const In& in) -> Out { return std::popcount(extend(in[0], f.type())); }},
    {Opcode::clz, 1, "",
     [](const Form& f,
        const In& in) -> Out { return f.type().bits - std::bit_width(extend(in[0], f.type())); }},
    {Opcode::brev, 1, "", reverse_bits},
    {Opcode::bfind, 1, "shiftamt", find_top_bit},
    {Opcode::fns, 3, "", find_nth_bit},
    {Opcode::bfe, 3, "", extract_field},
    {Opcode::bfi, 4, "", insert_field},
    {Opcode::bmsk, 2, "wrap clamp",
     [](const Form& f,
        const In& in) -> Out { return low_bits(field_bound(f, in[1])) << field_bound(f, in[0]); }},
    {Opcode::szext, 2, "wrap clamp",
     [](const Form& f, const In& in) { return extract_field(f, {in[0], 0, field_bound(f, in[1])}); }},
    {Opcode::prmt, 3, "f4e b4e rc8 ecl ecr rc16", permute_bytes},
    {Opcode::dp4a, 3, "", dot_product},
    {Opcode::dp2a, 3, "lo hi", dot_product},
});

}  // namespace

std::span<const ScalarRule> integer_rules() { return integer_table; }

}  // namespace warpgrade::cpu_device
