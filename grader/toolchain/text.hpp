#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpgrade::toolchain {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string_view> split(std::string_view text, char separator = '\n');
// What lies between the first `open` and the next `close`; empty if there is none.
std::string_view between(std::string_view text, std::string_view open, std::string_view close);
std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part);
std::string lower_case(std::string_view text);
// The runs of letters, digits, underscores and `also`.
std::vector<std::string_view> words_of(std::string_view text, std::string_view also = "");
// How many letters are missing, extra, wrong or swapped, in any letter case. Empty if they are too many for
// `word` to be a misspelling of `wanted`. Every "did you mean" comes from here.
std::optional<std::size_t> typing_errors(std::string_view word, std::string_view wanted);

std::string shell_quoted(std::string_view word);

}  // namespace warpgrade::toolchain
