#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "cpu_device/ptx/type.hpp"

namespace warpgrade::cpu_device {

inline constexpr auto modifier_names = std::to_array<std::string_view>(
    {// Rounding and range.
     "rn", "rz", "rm", "rp", "rna", "rni", "rzi", "rmi", "rpi", "ftz", "sat", "relu", "NaN", "approx", "full",
     "satfinite", "noftz", "pack",
     // Integers and bits.
     "lo", "hi", "wide", "cc", "l", "r", "wrap", "clamp", "shiftamt", "f4e", "b4e", "rc8", "ecl", "ecr",
     "rc16",
     // Comparisons.
     "eq", "ne", "lt", "le", "gt", "ge", "ls", "hs", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan",
     "and", "or", "xor", "finite", "infinite", "number", "notanumber", "normal", "subnormal",
     // Memory.
     "global", "shared", "local", "const", "param", "to", "v2", "v4", "weak", "volatile", "relaxed",
     "acquire", "release", "acq_rel", "sc", "cta", "gpu", "sys", "gl", "add", "inc", "dec", "min", "max",
     "exch", "cas", "L2::cache_hint",
     // Warps and barriers.
     "sync", "aligned", "uni", "arrive", "red", "popc", "warp", "up", "down", "bfly", "idx", "all", "any",
     "ballot",
     // Tensor cores.
     "x1", "x2", "x4", "trans", "a", "b", "c", "d", "load", "store", "mma", "row", "col",
     // Asynchronous copies.
     "async", "commit_group", "wait_group", "wait_all", "mbarrier", "noinc", "init", "inval", "arrive_drop",
     "noComplete", "test_wait", "parity", "pending_count"});

// A set of modifiers. Written as "rn ftz"; a misspelt one does not compile.
class Modifiers {
 public:
  constexpr Modifiers() = default;
  consteval Modifiers(const char* words) {  // NOLINT(google-explicit-constructor)
    for (std::string_view rest = words; !rest.empty();) {
      const std::size_t length = std::min(rest.find(' '), rest.size());
      if (!add(rest.substr(0, length))) throw Unsupported("no such modifier");
      rest.remove_prefix(std::min(length + 1, rest.size()));
    }
  }

  constexpr bool add(std::string_view word) {
    for (std::size_t index = 0; index < modifier_names.size(); ++index) {
      if (modifier_names[index] != word) continue;
      bits_[index / 64] |= std::uint64_t{1} << index % 64;
      return true;
    }
    return false;
  }
  constexpr Modifiers operator|(Modifiers other) const {
    for (std::size_t i = 0; i < bits_.size(); ++i) other.bits_[i] |= bits_[i];
    return other;
  }
  constexpr Modifiers without(Modifiers other) const {
    for (std::size_t i = 0; i < bits_.size(); ++i) other.bits_[i] = bits_[i] & ~other.bits_[i];
    return other;
  }
  constexpr bool meets(Modifiers other) const {
    return ((bits_[0] & other.bits_[0]) | (bits_[1] & other.bits_[1]) | (bits_[2] & other.bits_[2])) != 0;
  }
  constexpr bool within(Modifiers other) const { return (*this | other).bits_ == other.bits_; }

 private:
  std::array<std::uint64_t, 3> bits_{};
  static_assert(modifier_names.size() <= 192);
};

// An opcode taken apart: "cvt.rn.f16.f32" has the name cvt, the modifier rn and two types.
struct Form {
  std::string_view name;
  Modifiers modifiers;
  std::array<Type, 4> types{};
  std::array<bool, 2> column_major{};  // The `row` and `col` words, in order.
  std::uint16_t m = 0, n = 0, k = 0;   // A shape such as m16n8k16.

  Type type() const { return types[0]; }
  bool has(Modifiers any) const { return modifiers.meets(any); }
  bool has_only(Modifiers allowed) const { return modifiers.within(allowed); }
};

// Throws Unsupported on a word that it does not know. Cache hints change no result, and are dropped.
Form parse_form(std::string_view opcode);

}  // namespace warpgrade::cpu_device
