#include "cpu_device/ptx/lexer.hpp"

#include <algorithm>
#include <string>

#include "cpu_device/ir/modifiers.hpp"

namespace warpgrade::cpu_device::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word_character(char c) {
  const char lower = static_cast<char>(c | 0x20);
  return (lower >= 'a' && lower <= 'z') || is_digit(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

std::size_t word_length(std::string_view text) {
  const bool decimal = is_digit(text[0]) && (text.size() < 2 || text[1] < 'A' || text[1] == 'e');
  std::size_t length = 1;
  while (length < text.size()) {
    const char c = text[length];
    const bool exponent_sign = decimal && (c == '-' || c == '+') && (text[length - 1] | 0x20) == 'e';
    if (is_word_character(c) || exponent_sign) {
      ++length;
    } else if (text.substr(length).starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

// The length up to and including `end`, or all of the text.
std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

}  // namespace

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    if (static_cast<unsigned char>(rest_[0]) <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      rest_.remove_prefix(length_through(rest_, "\n", 2));
    } else if (rest_.starts_with("/*")) {
      rest_.remove_prefix(length_through(rest_, "*/", 2));
    } else {
      return;
    }
  }
}

void Lexer::advance() {
  skip_blanks();
  std::size_t length = 1;
  if (rest_.empty()) {
    length = 0;
  } else if (is_word_character(rest_[0])) {
    length = word_length(rest_);
  } else if (rest_[0] == '"') {
    while (length < rest_.size() && rest_[length] != '"') length += rest_[length] == '\\' ? 2 : 1;
    length = std::min(length + 1, rest_.size());
  } else if (rest_.starts_with("<<") || rest_.starts_with(">>")) {
    length = 2;
  }
  token_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

std::string_view Lexer::next() {
  if (at_end()) fail();
  const std::string_view token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) fail();
}

void Lexer::skip_past(std::string_view token) {
  while (next() != token) {
  }
}

std::string_view Lexer::take_braces() {
  const char* begin = rest_.data();
  expect("{");
  for (std::size_t depth = 1;;) {
    const std::string_view token = next();
    if (token == "{") ++depth;
    if (token == "}" && --depth == 0) return {begin, token.data()};
  }
}

void Lexer::fail() const {
  if (at_end()) throw Unsupported("PTX that ends early");
  const std::string_view line = rest_.substr(0, std::min<std::size_t>(rest_.find('\n'), 40));
  throw Unsupported("the PTX syntax at `" + std::string(token_.substr(0, 40)) + std::string(line) + "`");
}

std::vector<std::string_view> split_at_dots(std::string_view word) {
  std::vector<std::string_view> parts;
  for_each_word(word, '.', [&](std::string_view part) { parts.push_back(part); });
  return parts;
}

}  // namespace warpgrade::cpu_device::ptx
