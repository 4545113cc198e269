#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace warpgrade::cpu_device {

// The program needs something that the CPU device lacks. The text names it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Space : std::uint8_t { none, global, shared, local, constant, param, generic };

struct Type {
  enum Kind : std::uint8_t { none, predicate, untyped, unsigned_int, signed_int, ieee, bfloat, tensor_float };
  Kind kind = none;
  std::uint8_t bits = 0;   // Of one element.
  std::uint8_t count = 1;  // Two for packed pairs such as f16x2.

  bool is_float() const { return kind >= ieee; }
  bool is_integer() const { return kind >= untyped && kind <= signed_int; }
  bool is_signed() const { return kind == signed_int; }
  unsigned bytes() const { return bits * count / 8U; }
  Type element() const { return {kind, bits}; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type f16{Type::ieee, 16};
inline constexpr Type f32{Type::ieee, 32};
inline constexpr Type tf32{Type::tensor_float, 32};
inline constexpr Type f64{Type::ieee, 64};

std::optional<Type> type_named(std::string_view name);

}  // namespace warpgrade::cpu_device
