#pragma once

#include <string_view>
#include <vector>

namespace warpgrade::cpu_device::ptx {

// Splits PTX into words (names, dotted opcodes, numbers), strings and punctuation.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return token_; }
  bool at_end() const { return token_.empty(); }
  bool at_number() const { return !at_end() && token_[0] >= '0' && token_[0] <= '9'; }
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skip_past(std::string_view token);
  // Takes a `{ ... }` group and gives the text inside.
  std::string_view take_braces();
  [[noreturn]] void fail() const;

 private:
  void advance();
  void skip_blanks();

  std::string_view rest_;
  std::string_view token_;
};

// "ld.global.f32" gives ld, global and f32.
std::vector<std::string_view> split_at_dots(std::string_view word);

}  // namespace warpgrade::cpu_device::ptx
