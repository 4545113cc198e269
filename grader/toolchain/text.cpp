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

std::optional<std::size_t> typing_errors(std::string_view word, std::string_view wanted) {
  // With more errors than this, short names that have nothing in common would match.
  constexpr std::size_t letters_per_error = 3;
  const std::size_t most = wanted.size() / letters_per_error;
  if (word.size() > wanted.size() + most) return std::nullopt;
  const std::string from = lower_case(word);
  const std::string to = lower_case(wanted);
  std::vector distance(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& least = distance[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      least = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                        distance[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        least = std::min(least, distance[i - 2][j - 2] + 1);
    }
  }
  const std::size_t errors = distance.back().back();
  return errors <= most ? std::optional(errors) : std::nullopt;
}

std::string shell_quoted(std::string_view word) { return "'" + replaced(word, "'", R"('\'')") + "'"; }

}  // namespace warpgrade::toolchain
