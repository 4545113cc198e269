#include "cpu_device/ir/form.hpp"

#include <cstdio>
#include <string>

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

Opcode opcode_named(std::string_view name, Modifiers modifiers) {
  for (std::size_t index = 0; index < opcode_table.size(); ++index) {
    const OpcodeProperties& row = opcode_table[index];
    bool named = false;
    for_each_word(row.names, ' ', [&](std::string_view spelling) { named |= spelling == name; });
    if (named && (row.variant == Modifiers{} || modifiers.meets(row.variant)))
      return static_cast<Opcode>(index);
  }
  return Opcode::unsupported;
}

}  // namespace

Form parse_form(std::string_view text) {
  Form form;
  std::string_view name;
  std::size_t types = 0;
  std::size_t layouts = 0;
  for_each_word(text, '.', [&](std::string_view word) {
    if (word == "shared::cta" || word.starts_with("param::")) word = word.substr(0, word.find(':'));
    if ((word == "row" || word == "col") && layouts < 2) form.column_major[layouts++] = word == "col";
    form.skips_l1 |= word == "cg";
    form.non_coherent |= word == "nc";
    if (name.empty()) {
      name = word;
    } else if (const auto type = type_named(word); type && types < form.types.size()) {
      form.types[types++] = *type;
    } else if (!form.modifiers.add(word) && !is_cache_hint(word) && !parse_shape(word, form)) {
      throw Unsupported("the modifier ." + std::string(word));
    }
  });
  form.opcode = opcode_named(name, form.modifiers);
  return form;
}

u32 weight_of(const Form& form) {
  const OpcodeProperties& properties = form.properties();
  if (properties.weight != 0) return properties.weight;
  if (properties.family == Family::scalar) return form.has("rz rm rp ftz approx full relu cc") ? 2 : 0;
  return properties.family == Family::memory && form.has("volatile relaxed acquire release") ? 1 : 0;
}

}  // namespace warpgrade::cpu_device
