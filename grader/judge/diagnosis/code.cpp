#include "judge/diagnosis/code.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

namespace warpgrade::judge {
namespace {

using Tokens = std::span<const Token>;

// Longer ones are no constant that a reader would know either, and the limit keeps each search linear.
constexpr std::size_t longest_expression = 64;
constexpr std::size_t longest_function = 20'000;

std::string_view text_at(Tokens tokens, std::size_t index) {
  return index < tokens.size() ? tokens[index].text : "";
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

// The tokens from `first` up to one of `ends`, outside brackets.
Tokens up_to(Tokens tokens, std::size_t first, std::initializer_list<std::string_view> ends,
             std::size_t most = longest_expression) {
  tokens = tokens.subspan(std::min(first, tokens.size()));
  std::size_t length = 0;
  for (int depth = 0; length < std::min(tokens.size(), most); ++length) {
    const std::string_view text = tokens[length].text;
    if (depth == 0 && is_any_of(text, ends)) break;
    depth += is_any_of(text, {"(", "[", "{"}) ? 1 : is_any_of(text, {")", "]", "}"}) ? -1 : 0;
  }
  return tokens.first(length);
}

void add_dynamic_arrays(Tokens tokens, const std::string& file, std::vector<Code::Name>& arrays) {
  constexpr std::size_t most_arrays = 16;  // Each is looked for in every function.
  for (std::size_t at = 0; at < tokens.size() && arrays.size() < most_arrays; ++at) {
    const Tokens statement = tokens[at].text == "extern" ? up_to(tokens, at, {";"}) : Tokens();
    if (std::ranges::count(statement, "__shared__", &Token::text) == 0) continue;
    for (std::size_t index = 1; index < statement.size(); ++index) {
      if (statement[index].text == "[" && text_at(statement, index + 1) == "]")
        arrays.push_back({std::string(statement[index - 1].text), {file, statement[index].line}});
    }
  }
}

// Those declared as `* name = array`, with or without a cast.
std::vector<Code::Name> pointers_to_start(Tokens function, const Code::Name& array) {
  std::vector<Code::Name> pointers;
  for (std::size_t at = 0; at < function.size(); ++at) {
    if (function[at].text != "*" || text_at(function, at + 2) != "=") continue;
    const Tokens value = up_to(function, at + 3, {",", ";"});
    const auto moves = [](const Token& it) { return is_any_of(it.text, {"+", "[", "?"}); };
    if (std::ranges::count(value, array.name, &Token::text) > 0 && std::ranges::none_of(value, moves))
      pointers.push_back({std::string(function[at + 1].text), {array.where.file, function[at].line}});
  }
  return pointers;
}

// Memory may well be used again under another name, after a barrier.
bool are_used_together(Tokens function, std::string_view one, std::string_view other) {
  const auto first_use = [&](std::string_view name) {
    return std::ranges::search(function, std::array<std::string_view, 2>{name, "["}, {}, &Token::text)
        .begin();
  };
  const auto [first, last] = std::minmax({first_use(one), first_use(other)});
  return last != function.end() && std::ranges::count(first, last, "__syncthreads", &Token::text) == 0;
}

}  // namespace

Code::Code(const std::map<std::string, std::string>& texts) {
  for (const auto& [name, text] : texts) {
    File& file = files_[name];
    file.tokens = tokens_of(text);
    note_constants(file.tokens);
    for (std::size_t at = 0; at < file.tokens.size(); ++at) {
      if (!is_any_of(file.tokens[at].text, {"__global__", "__device__"})) continue;
      const Tokens head = up_to(file.tokens, at, {"{", ";"}, longest_function);
      at += head.size();
      if (text_at(file.tokens, at) != "{") continue;
      file.heads.push_back(head);
      at += file.functions.emplace_back(up_to(file.tokens, at + 1, {"}"}, longest_function)).size();
    }
  }
}

void Code::note_constants(Tokens tokens) {
  bool in_constant = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    in_constant = is_any_of(text, {"constexpr", "const"}) || (in_constant && !is_any_of(text, {";", "{"}));
    Tokens definition;
    if (text == "define") {
      definition = up_to(tokens, at + 2, {});
      const auto is_on_its_line = [&](const Token& token) { return token.line == tokens[at].line; };
      definition = {definition.begin(), std::ranges::find_if_not(definition, is_on_its_line)};
    } else if (in_constant && text_at(tokens, at + 2) == "=") {
      definition = up_to(tokens, at + 3, {",", ";"});
    }
    if (const auto value = value_of(definition)) constants_[std::string(text_at(tokens, at + 1))] = *value;
  }
}

std::optional<double> Code::value_of(Tokens tokens) const try {
  if (tokens.empty()) return std::nullopt;
  Expression expression{""};
  for (const Token& token : tokens) expression.text += token.text;
  const double value = expression(constants_);
  return std::fabs(value) < 0x1p31 ? std::optional(std::floor(value)) : std::nullopt;
} catch (const std::invalid_argument&) {
  return std::nullopt;
}

Code::Tokens Code::function_at(const SourceLocation& where) const {
  const auto file = files_.find(where.file);
  if (file == files_.end()) return {};
  for (const Tokens function : file->second.functions) {
    if (!function.empty() && function.front().line <= where.line && where.line <= function.back().line)
      return function;
  }
  return {};
}

bool Code::mentions(std::string_view name) const {
  return std::ranges::any_of(files_, [&](const auto& file) {
    return std::ranges::count(file.second.tokens, name, &Token::text) > 0;
  });
}

bool Code::is_used_at(std::string_view name, const SourceLocation& where) const {
  return std::ranges::any_of(
      function_at(where), [&](const Token& token) { return token.text == name && token.line <= where.line; });
}

Code::Tokens Code::line_at(const SourceLocation& where) const {
  const auto file = files_.find(where.file);
  if (file == files_.end()) return {};
  return std::ranges::equal_range(file->second.tokens, where.line, {}, &Token::line);
}

bool Code::is_named_at(std::string_view name, const SourceLocation& where) const {
  return std::ranges::count(line_at(where), name, &Token::text) > 0;
}

bool Code::updates_in_place(std::string_view array, const SourceLocation& where) const {
  return std::ranges::count(line_at(where), array, &Token::text) == 1;
}

bool Code::index_different_arrays(const SourceLocation& one, const SourceLocation& other) const {
  const auto arrays_at = [&](const SourceLocation& where) {
    const Tokens line = line_at(where);
    std::set<std::string_view> names;
    for (std::size_t at = 1; at < line.size(); ++at) {
      if (line[at].text == "[" && line[at - 1].text != "]") names.insert(line[at - 1].text);
    }
    return names;
  };
  const auto ones = arrays_at(one);
  const auto others = arrays_at(other);
  return !ones.empty() && !others.empty() &&
         std::ranges::none_of(ones, [&](std::string_view name) { return others.contains(name); });
}

bool Code::lacks_element_size_at(const SourceLocation& where) const {
  const auto suggests_bytes = [](const Token& token) {
    return is_any_of(token.text, {"2", "4", "8", "<"}) ||
           std::ranges::any_of(std::array{"ize", "IZE", "yte", "YTE"}, [&](const char* part) {
             return token.text.find(part) != std::string_view::npos;
           });
  };
  const Tokens line = line_at(where);
  if (line.empty() || std::ranges::any_of(line, suggests_bytes)) return false;
  const Tokens tokens = files_.at(where.file).tokens;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool defines = text_at(tokens, at + 1) == "=" || (at > 0 && tokens[at - 1].text == "define");
    if (defines &&
        std::ranges::count(line.first(std::min(line.size(), longest_expression)), tokens[at].text,
                           &Token::text) > 0 &&
        std::ranges::any_of(up_to(tokens, at + 1, {",", ";", "#"}), suggests_bytes))
      return false;
  }
  return true;
}

std::optional<SourceLocation> Code::inclusive_loop_above(const SourceLocation& where) const {
  const Tokens function = function_at(where);
  std::optional<SourceLocation> found;
  for (std::size_t at = 0; at < function.size() && function[at].line <= where.line; ++at) {
    const std::string_view counter = function[at].text;
    const std::array<std::string_view, 6> head{"=", "0", ";", counter, "<", "="};
    const Tokens next = function.subspan(at + 1, std::min(head.size(), function.size() - at - 1));
    if (std::ranges::equal(next, head, {}, &Token::text) && is_named_at(counter, where))
      found = {where.file, function[at].line};
  }
  return found;
}

bool Code::has_condition_at(const SourceLocation& where) const {
  int depth = 0;
  std::vector<int> condition_depths;
  bool is_conditional = false;  // The statement so far.
  for (const Token& token : function_at(where)) {
    if (token.line > where.line) break;
    is_conditional = is_conditional || is_any_of(token.text, {"if", "?"});
    if (token.line == where.line && (is_conditional || !condition_depths.empty())) return true;
    if (token.text == "return" && is_conditional) return true;
    if (token.text == "{") {
      ++depth;
      if (is_conditional) condition_depths.push_back(depth);
    } else if (token.text == "}") {
      std::erase(condition_depths, depth--);
    }
    if (is_any_of(token.text, {";", "{", "}"})) is_conditional = false;
  }
  return false;
}

bool Code::is_in_helper(const SourceLocation& where) const {
  const Tokens function = function_at(where);
  if (function.empty()) return false;
  const File& file = files_.at(where.file);
  const auto index =
      std::ranges::find(file.functions, function.data(), &Tokens::data) - file.functions.begin();
  return std::ranges::count(file.heads[index], "__global__", &Token::text) == 0;
}

std::optional<SourceLocation> Code::need_of_second_dimension(const SourceLocation& where) const {
  const Tokens function = function_at(where);
  const auto find = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::search(function, words, {}, &Token::text);
  };
  const auto use = find({"threadIdx", ".", "y"});
  const bool adapts = !find({"threadIdx", ".", "y", "*", "blockDim"}).empty() ||
                      !find({"blockDim", ".", "x", "*", "threadIdx"}).empty();
  if (use.empty() || adapts) return std::nullopt;
  return SourceLocation{where.file, use.front().line};
}

std::optional<SourceLocation> Code::return_above(const SourceLocation& where) const {
  std::optional<SourceLocation> found;
  for (const Token& token : function_at(where)) {
    if (token.text == "return" && token.line < where.line) found = {where.file, token.line};
  }
  return found;
}

std::optional<Code::Name> Code::unset_pointer_above(const SourceLocation& where) const {
  const Tokens function = function_at(where);
  const auto is_set = [&](std::string_view name) {
    for (std::size_t at = 1; at < function.size(); ++at) {
      if (function[at].text != name) continue;
      // It may also be set through a reference, as a function's argument.
      const bool is_passed =
          is_any_of(function[at - 1].text, {"(", ","}) && is_any_of(text_at(function, at + 1), {",", ")"});
      const bool is_pointed_to = function[at - 1].text == "&" && text_at(function, at + 1) != "[";
      if (is_passed || is_pointed_to || text_at(function, at + 1) == "=") return true;
    }
    return false;
  };
  bool has_value = false;  // The statement so far, which is then no plain declaration.
  for (std::size_t at = 0; at < function.size() && function[at].line <= where.line; ++at) {
    const std::string_view text = function[at].text;
    has_value =
        is_any_of(text, {"=", "(", "[", "return"}) || (has_value && !is_any_of(text, {";", "{", "}"}));
    if (text == "*" && !has_value && is_any_of(text_at(function, at + 2), {";", ","}) &&
        !is_set(function[at + 1].text))
      return Name{std::string(function[at + 1].text), {where.file, function[at].line}};
  }
  return std::nullopt;
}

std::optional<SourceLocation> Code::loose_guard_above(const SourceLocation& where) const {
  const Tokens function = function_at(where);
  for (std::size_t at = 0; at < function.size() && function[at].line <= where.line; ++at) {
    if (function[at].text != "if") continue;
    const Tokens condition = up_to(function, at + 2, {")"});
    std::string operators;
    for (const Token& token : condition)
      operators += is_any_of(token.text, {"<", ">", "=", "|", "&", "!"}) ? token.text : "";
    const std::size_t body = at + condition.size() + 3;
    const bool leaves = text_at(function, body + (text_at(function, body) == "{" ? 1 : 0)) == "return";
    if (operators == (leaves ? ">=&&>=" : "<||<")) return SourceLocation{where.file, function[at].line};
  }
  return std::nullopt;
}

std::optional<SourceLocation> Code::guarded_store(std::string_view array, const SourceLocation& where) const {
  const Tokens function = function_at(where);
  std::vector<SourceLocation> guarded;
  std::size_t end_of_guard = 0;
  for (std::size_t at = 0; at < function.size(); ++at) {
    if (function[at].text == "if") {
      const std::size_t body = at + up_to(function, at + 2, {")"}).size() + 3;
      const char* end = text_at(function, body) == "{" ? "}" : ";";
      end_of_guard =
          std::max(end_of_guard, body + 1 + up_to(function, body + 1, {end}, longest_function).size());
    }
    if (function[at].text != array) continue;
    std::size_t next = at + 1;
    while (text_at(function, next) == "[") next += up_to(function, next + 1, {"]"}).size() + 2;
    if (text_at(function, next) != "=" || text_at(function, next + 1) == "=") continue;
    if (at > end_of_guard) return std::nullopt;
    guarded.push_back({where.file, function[at].line});
  }
  return guarded.size() == 1 ? std::optional(guarded[0]) : std::nullopt;
}

bool Code::is_offset(std::string_view array, Tokens function) const {
  constexpr double smallest_offset = 16;  // A smaller one is a neighbour's index.
  bool is_used = false;
  bool is_always_offset = true;
  for (std::size_t at = 1; at < function.size(); ++at) {
    if (function[at].text != array) continue;
    if (!is_used && function[at - 1].text == "*" && text_at(function, at + 1) == "=")
      continue;  // Declares it.
    if (text_at(function, at + 1) != "[" || function[at - 1].text == "&") return true;
    const Tokens index = up_to(function, at + 2, {"]"});
    if (index.empty()) continue;  // Its declaration.
    bool has_offset = false;
    for (std::size_t start = 0; start < index.size();) {
      const Tokens term = up_to(index, start, {"+"});
      has_offset = has_offset || value_of(term).value_or(0) >= smallest_offset ||
                   (text_at(term, 0) == "blockDim" && term.size() == 3);
      start += term.size() + 1;
    }
    is_used = true;
    is_always_offset = is_always_offset && has_offset;
  }
  return is_used && is_always_offset;
}

std::vector<Code::Name> Code::overlapping_dynamic_arrays() const {
  for (const auto& [file_name, file] : files_) {
    std::vector<Name> outside;
    const Token* start = file.tokens.data();
    for (const Tokens function : file.functions) {
      add_dynamic_arrays({start, function.data()}, file_name, outside);
      start = function.data() + function.size();
      std::vector<Name> arrays = outside;
      std::erase_if(arrays,
                    [&](const Name& it) { return std::ranges::count(function, it.name, &Token::text) == 0; });
      add_dynamic_arrays(function, file_name, arrays);
      if (arrays.size() >= 2 && arrays[0].name != arrays[1].name && !is_offset(arrays[0].name, function) &&
          !is_offset(arrays[1].name, function))
        return {arrays[0], arrays[1]};
      const std::vector<Name> pointers = arrays.size() == 1 ? pointers_to_start(function, arrays[0]) : arrays;
      if (arrays.size() == 1 && pointers.size() >= 2 && !is_offset(pointers[0].name, function) &&
          !is_offset(pointers[1].name, function) &&
          are_used_together(function, pointers[0].name, pointers[1].name))
        return {pointers[0], pointers[1]};
    }
  }
  return {};
}

Code::Parameter Code::parameter(std::string_view kernel, std::size_t index) const {
  kernel = kernel.substr(0, kernel.find('<'));
  kernel.remove_prefix(kernel.rfind(':') + 1);
  for (const auto& [name, file] : files_) {
    for (const Tokens head : file.heads) {
      auto at = static_cast<std::size_t>(std::ranges::find(head, kernel, &Token::text) - head.begin()) + 2;
      if (text_at(head, at - 1) != "(") continue;
      for (std::size_t skipped = 0; skipped < index; ++skipped) at += up_to(head, at, {",", ")"}).size() + 1;
      const Tokens parameter = up_to(head, at, {",", ")", "[", "="});
      if (parameter.size() < 2) return {};
      return {std::string(parameter.back().text), std::ranges::count(parameter, "*", &Token::text) > 0};
    }
  }
  return {};
}

std::vector<long> Code::declared_shape(std::string_view array, const SourceLocation& where) const {
  const Tokens function = function_at(where);
  auto at = static_cast<std::size_t>(std::ranges::find(function, array, &Token::text) - function.begin()) + 1;
  std::vector<long> shape;
  while (text_at(function, at) == "[") {
    const Tokens side = up_to(function, at + 1, {"]"});
    if (value_of(side).value_or(0) < 1) return {};
    shape.push_back(static_cast<long>(*value_of(side)));
    at += side.size() + 2;
  }
  return shape;
}

}  // namespace warpgrade::judge
