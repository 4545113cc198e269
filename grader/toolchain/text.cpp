#include "toolchain/text.hpp"

#include <algorithm>
#include <cctype>

namespace warpgrade::toolchain {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), parts.back().size() + 1));
  }
  return parts;
}

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  return contains(text, close) ? text.substr(0, text.find(close)) : std::string_view();
}

std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  for (std::size_t found = 0; (found = text.find(old_part)) != std::string_view::npos;) {
    result.append(text.substr(0, found)).append(new_part);
    text.remove_prefix(found + old_part.size());
  }
  return result.append(text);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view also) {
  const auto in_word = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
           contains(also, {&letter, 1});
  };
  std::vector<std::string_view> words;
  for (const auto* end = text.begin(); end != text.end();) {
    const auto* start = std::find_if(end, text.end(), in_word);
    end = std::find_if_not(start, text.end(), in_word);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

std::string shell_quoted(std::string_view word) { return "'" + replaced(word, "'", R"('\'')") + "'"; }

}  // namespace warpgrade::toolchain
