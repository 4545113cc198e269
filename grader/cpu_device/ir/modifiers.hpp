#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "cpu_device/ir/type.hpp"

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
     "exch", "cas", "L2::cache_hint", "1d", "2d",
     // Warps and barriers.
     "sync", "aligned", "uni", "arrive", "red", "popc", "warp", "up", "down", "bfly", "idx", "all", "any",
     "ballot",
     // Tensor cores.
     "x1", "x2", "x4", "trans", "a", "b", "c", "d", "load", "store", "mma", "row", "col",
     // Asynchronous copies.
     "async", "commit_group", "wait_group", "wait_all", "mbarrier", "noinc", "init", "inval", "arrive_drop",
     "noComplete", "test_wait", "parity", "pending_count"});

// Calls `visit` for each of the words between separators.
template <class Visit>
constexpr void for_each_word(std::string_view text, char separator, Visit visit) {
  while (!text.empty()) {
    const std::size_t length = std::min(text.find(separator), text.size());
    if (length > 0) visit(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

// A set of modifiers. Written as "rn ftz"; a misspelt one does not compile.
class Modifiers {
 public:
  constexpr Modifiers() = default;
  consteval Modifiers(const char* words) {  // NOLINT(google-explicit-constructor)
    for_each_word(words, ' ', [this](std::string_view word) {
      if (!add(word)) throw Unsupported("no such modifier");
    });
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
  constexpr bool within(Modifiers other) const { return (*this | other) == other; }
  constexpr bool operator==(const Modifiers&) const = default;

 private:
  std::array<std::uint64_t, 3> bits_{};
  static_assert(modifier_names.size() <= 192);
};

}  // namespace warpgrade::cpu_device
