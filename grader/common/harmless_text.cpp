#include "common/harmless_text.hpp"

#include <fmt/format.h>

#include <locale>

namespace warpgrade {
namespace {

bool is_harmless(char32_t character) {
  const auto within = [&](char32_t first, char32_t last) { return character >= first && character <= last; };
  const bool control = character < U' ' || within(0x7f, 0x9f);
  const bool reorders_text = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  const bool surrogate = within(0xd800, 0xdfff);
  return character == U'\n' || character == U'\t' || !(control || reorders_text || surrogate);
}

// The bytes of the first character, or zero if it is invalid or not harmless.
std::size_t harmless_length(std::string_view bytes) {
  static const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* first = reinterpret_cast<const char8_t*>(bytes.data());
  const char8_t* next = first;
  char32_t character = 0;
  char32_t* decoded = nullptr;
  std::mbstate_t state{};
  utf8.in(state, first, first + bytes.size(), next, &character, &character + 1, decoded);
  return is_harmless(character) ? static_cast<std::size_t>(next - first) : 0;
}

}  // namespace

std::string harmless_text(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    if (bytes.starts_with("\r\n")) bytes.remove_prefix(1);
    const std::size_t length = harmless_length(bytes);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    }
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return text;
}

}  // namespace warpgrade
