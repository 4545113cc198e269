#pragma once

#include <cctype>
#include <string_view>
#include <vector>

namespace warpgrade::judge {

// A name, a number, a literal or a single other character.
struct Token {
  std::string_view text;
  int line;
};

inline bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Leaves out comments, spacing and a byte-order mark.
std::vector<Token> tokens_of(std::string_view source);

}  // namespace warpgrade::judge
