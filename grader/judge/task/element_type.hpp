#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <warpgrade/oracle.hpp>

namespace warpgrade::judge {

struct TypeFacts {
  std::string_view name;      // As in task.toml.
  std::string_view spelling;  // As in CUDA source.
  ElementType type;
  std::size_t bytes;
  bool integer;
  // Random values are drawn as doubles, so 64-bit ones keep to the integers that a double holds exactly.
  double lowest;
  double highest;
};

inline constexpr auto element_types = std::to_array<TypeFacts>({
    {"int8", "signed char", ElementType::int8, 1, true, -128, 127},
    {"uint8", "unsigned char", ElementType::uint8, 1, true, 0, 255},
    {"int16", "short", ElementType::int16, 2, true, -32768, 32767},
    {"uint16", "unsigned short", ElementType::uint16, 2, true, 0, 65535},
    {"int", "int", ElementType::int32, 4, true, -0x1p31, 0x1p31 - 1},
    {"unsigned", "unsigned", ElementType::uint32, 4, true, 0, 0x1p32 - 1},
    {"int64", "long long", ElementType::int64, 8, true, -0x1p52, 0x1p52 - 1},
    {"uint64", "unsigned long long", ElementType::uint64, 8, true, 0, 0x1p53 - 1},
    {"half", "half", ElementType::half, 2, false, -65504, 65504},
    {"bfloat16", "__nv_bfloat16", ElementType::bfloat16, 2, false, -0x1.fep127, 0x1.fep127},
    {"float", "float", ElementType::float32, 4, false, -0x1.fffffep127, 0x1.fffffep127},
    {"double", "double", ElementType::float64, 8, false, -0x1p1022, 0x1p1022},
    {"size_t", "size_t", ElementType::uint64, 8, true, 0, 0x1p53 - 1},
    {"bool", "bool", ElementType::uint8, 1, true, 0, 1},
});

constexpr const TypeFacts& facts(ElementType type) { return element_types[static_cast<std::size_t>(type)]; }

// A lower precision that a task's tolerance is meant to reject.
struct Precision {
  std::string_view name;
  int significant_bits;
};

inline constexpr auto precisions =
    std::to_array<Precision>({{"bfloat16", 8}, {"half", 11}, {"tf32", 11}, {"float", 24}});

}  // namespace warpgrade::judge
