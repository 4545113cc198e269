#pragma once

#include <map>
#include <string>
#include <vector>

#include "judge/task/element_type.hpp"

namespace warpgrade::judge {

// Values that a case spells out, a file holds, or a NumPy oracle gives. A text is an array of bytes.
struct Array {
  ElementType type = ElementType::uint8;
  std::vector<long> shape;  // Empty for a single number.
  std::string bytes;
  std::string ignored;  // Empty, or a byte for each element, which is set where any value will do.

  long size() const { return static_cast<long>(bytes.size() / facts(type).bytes); }
  const std::byte* element(long index) const {
    return reinterpret_cast<const std::byte*>(bytes.data()) + index * facts(type).bytes;
  }
};

using Arrays = std::map<std::string, Array>;

inline Array text_array(std::string text) { return {.shape = {std::ssize(text)}, .bytes = std::move(text)}; }

}  // namespace warpgrade::judge
