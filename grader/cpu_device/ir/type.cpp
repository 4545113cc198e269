#include "cpu_device/ir/type.hpp"

#include <array>
#include <utility>

namespace warpgrade::cpu_device {

std::optional<Type> type_named(std::string_view name) {
  static constexpr auto types = std::to_array<std::pair<std::string_view, Type>>({
      {"b32", {Type::untyped, 32}},
      {"u32", {Type::unsigned_int, 32}},
      {"s32", {Type::signed_int, 32}},
      {"b64", {Type::untyped, 64}},
      {"u64", {Type::unsigned_int, 64}},
      {"s64", {Type::signed_int, 64}},
      {"b16", {Type::untyped, 16}},
      {"u16", {Type::unsigned_int, 16}},
      {"s16", {Type::signed_int, 16}},
      {"b8", {Type::untyped, 8}},
      {"u8", {Type::unsigned_int, 8}},
      {"s8", {Type::signed_int, 8}},
      {"u2", {Type::unsigned_int, 2}},
      {"s2", {Type::signed_int, 2}},
      {"b1", {Type::untyped, 1}},
      {"u4", {Type::unsigned_int, 4}},
      {"s4", {Type::signed_int, 4}},
      {"f32", f32},
      {"f64", f64},
      {"f16", f16},
      {"f16x2", {Type::ieee, 16, 2}},
      {"bf16", {Type::bfloat, 16}},
      {"bf16x2", {Type::bfloat, 16, 2}},
      {"tf32", {Type::tensor_float, 32}},
      {"pred", {Type::predicate, 32}},
  });
  for (const auto& [spelling, type] : types) {
    if (spelling == name) return type;
  }
  return std::nullopt;
}

}  // namespace warpgrade::cpu_device
