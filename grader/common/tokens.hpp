#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace warpgrade {

// A name, a number, a literal or a single other character.
struct Token {
  std::string_view text;
  int line;
};

inline bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The length of the string or character literal that `source` begins with. It ends with its line at the
// latest.
inline std::size_t literal_length(std::string_view source) {
  std::size_t end = 1;
  while (end < source.size() && source[end] != source[0] && source[end] != '\n')
    end += source[end] == '\\' ? 2 : 1;
  return end + 1;
}

// Leaves out comments, spacing and a byte-order mark.
inline std::vector<Token> tokens_of(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::vector<Token> tokens;
  for (int line = 1; !source.empty();) {
    std::size_t length = 1;
    if (source.starts_with("//")) {
      length = source.find_first_of("\r\n");
    } else if (source.starts_with("/*")) {
      length = std::min(source.find("*/", 2), source.size()) + 2;
    } else if (!std::isspace(static_cast<unsigned char>(source[0]))) {
      if (source[0] == '"' || source[0] == '\'') length = literal_length(source);
      if (is_in_name(source[0])) length = std::ranges::find_if_not(source, is_in_name) - source.begin();
      tokens.push_back({source.substr(0, length), line});
    }
    line += static_cast<int>(std::ranges::count(source.substr(0, length), '\n'));
    source.remove_prefix(std::min(length, source.size()));
  }
  return tokens;
}

// Everything else keeps its line and its column.
inline std::string without_comments(std::string_view source) {
  std::string code(source);
  std::ranges::replace_if(
      code, [](char letter) { return letter != '\n'; }, ' ');
  for (const Token& token : tokens_of(source))
    code.replace(token.text.data() - source.data(), token.text.size(), token.text);
  return code;
}

}  // namespace warpgrade
