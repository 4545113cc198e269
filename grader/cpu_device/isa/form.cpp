#include "cpu_device/isa/form.hpp"

#include <cstdio>
#include <string>

#include "cpu_device/ptx/lexer.hpp"

namespace warpgrade::cpu_device {
namespace {

bool is_cache_hint(std::string_view word) {
  constexpr auto hints = std::to_array<std::string_view>(
      {"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc", "fractional", "range"});
  return word.starts_with("L1") || word.starts_with("L2") || std::ranges::find(hints, word) != hints.end();
}

bool parse_shape(std::string_view word, Form& form) {
  return std::sscanf(std::string(word).c_str(), "m%3hun%3huk%3hu", &form.m, &form.n, &form.k) >= 2;  // NOLINT
}

}  // namespace

Form parse_form(std::string_view opcode) {
  Form form;
  std::size_t types = 0;
  std::size_t layouts = 0;
  for (std::string_view word : ptx::split_at_dots(opcode)) {
    if (word == "shared::cta" || word.starts_with("param::")) word = word.substr(0, word.find(':'));
    if ((word == "row" || word == "col") && layouts < 2) form.column_major[layouts++] = word == "col";
    if (form.name.empty()) {
      form.name = word;
    } else if (const auto type = type_named(word); type && types < form.types.size()) {
      form.types[types++] = *type;
    } else if (!form.modifiers.add(word) && !is_cache_hint(word) && !parse_shape(word, form)) {
      throw Unsupported("the modifier ." + std::string(word));
    }
  }
  return form;
}

}  // namespace warpgrade::cpu_device
