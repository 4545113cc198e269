#include <algorithm>
#include <bit>
#include <utility>

#include "cpu_device/ptx/operand_parser.hpp"

namespace warpgrade::cpu_device::ptx {
namespace {

// So that no product of extents overflows.
constexpr std::uint64_t largest_variable = std::uint64_t{1} << 31;

constexpr std::uint64_t largest_alignment = 1 << 16;  // Far above any in real code.

std::optional<Space> space_named(std::string_view word) {
  if (word == "reg") return Space::none;
  if (word == "global") return Space::global;
  if (word == "shared") return Space::shared;
  if (word == "local") return Space::local;
  if (word == "const") return Space::constant;
  if (word == "param") return Space::param;
  return std::nullopt;
}

bool at_declaration(const Lexer& lexer) {
  if (!lexer.peek().starts_with('.')) return false;
  const auto words = split_at_dots(lexer.peek());
  return !words.empty() && space_named(words[0]);
}

// The dotted words before a variable's name.
Variable parse_attributes(Lexer& lexer) {
  Variable variable;
  std::uint64_t elements = 1;
  bool describes_pointee = false;
  while (lexer.peek().starts_with('.')) {
    for (const std::string_view word : split_at_dots(lexer.next())) {
      if (word == "align") {
        const std::uint64_t alignment = parse_integer(lexer);
        if (!std::has_single_bit(alignment) || alignment > largest_alignment) lexer.fail();
        if (!describes_pointee) variable.alignment = alignment;
      } else if (const auto space = space_named(word)) {
        if (!describes_pointee) variable.space = *space;
      } else if (const auto type = type_named(word)) {
        variable.type = *type;
      } else if (word == "attribute") {
        lexer.expect("(");
        lexer.expect(".managed");
        lexer.expect(")");
        variable.managed = true;
      } else if (word == "ptr") {
        describes_pointee = true;
      } else if ((word == "v2" || word == "v4") && variable.space != Space::none) {
        elements = word[1] - '0';
      } else {
        throw Unsupported("variables of the kind ." + std::string(word));
      }
    }
  }
  variable.bytes = elements * variable.type.bytes();
  if (variable.bytes == 0) lexer.fail();
  variable.alignment = std::max<std::uint32_t>(variable.alignment, variable.bytes);
  return variable;
}

Variable parse_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.next();
  if (lexer.accept("<")) {
    lexer.skip_past(">");
    variable.numbered = true;
  }
  while (lexer.accept("[")) {
    const std::uint64_t extent = lexer.peek() == "]" ? 0 : parse_integer(lexer);
    if (extent > largest_variable || variable.bytes * extent > largest_variable) lexer.fail();
    variable.bytes *= extent;
    lexer.expect("]");
  }
  if (lexer.accept("=")) variable.initialiser = parse_initialiser(lexer);
  variable.bytes =
      std::max<std::uint64_t>(variable.bytes, variable.initialiser.size() * variable.type.bytes());
  return variable;
}

void parse_declaration(Lexer& lexer, bool external, std::map<std::string_view, Variable>& variables) {
  Variable attributes = parse_attributes(lexer);
  attributes.external = external;
  do {
    const Variable variable = parse_declarator(lexer, attributes);
    variables[variable.name] = variable;
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(") || lexer.accept(")")) return parameters;
  do {
    parameters.push_back(parse_declarator(lexer, parse_attributes(lexer)));
  } while (lexer.accept(","));
  lexer.expect(")");
  return parameters;
}

void parse_function(Lexer& lexer, Module& module) {
  Function function{.is_kernel = lexer.next() == ".entry"};
  function.results = parse_parameters(lexer);
  function.name = lexer.next();
  function.parameters = parse_parameters(lexer);
  while (lexer.peek() != "{" && !lexer.accept(";")) {
    const std::string_view directive = lexer.next();
    if (directive == ".pragma") lexer.skip_past(";");
    if (directive != ".maxntid" && directive != ".reqntid") continue;
    function.max_threads = parse_integer(lexer);
    while (lexer.accept(",")) function.max_threads *= parse_integer(lexer);
  }
  if (lexer.peek() == "{") function.body = lexer.take_braces();
  if (function.body || !module.functions.contains(function.name)) module.functions[function.name] = function;
}

// nvcc writes the bytes outside ASCII as octal escapes.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (i + 4 < quoted.size() && quoted[i + 1] >= '0' && quoted[i + 1] <= '3') {
      text += static_cast<char>((quoted[i + 1] & 7) << 6 | (quoted[i + 2] & 7) << 3 | (quoted[i + 3] & 7));
      i += 3;
    } else {
      text += quoted[++i];
    }
  }
  return text;
}

class BodyParser {
 public:
  explicit BodyParser(std::string_view text) : lexer_(text) {}

  Body parse() {
    while (!lexer_.at_end()) {
      if (lexer_.accept("{")) {
        body_.scopes.push_back({.parent = scope_});
        scope_ = body_.scopes.size() - 1;
      } else if (lexer_.accept("}")) {
        scope_ = body_.scopes[scope_].parent;
      } else if (lexer_.accept(".loc")) {
        parse_position();
      } else if (lexer_.accept(".pragma")) {
        parse_pragma();
      } else if (at_declaration(lexer_)) {
        parse_declaration(lexer_, false, body_.scopes[scope_].variables);
      } else if (!lexer_.accept(";")) {
        parse_statement();
      }
    }
    return std::move(body_);
  }

 private:
  Position parse_place() {
    const auto number = [&] { return static_cast<std::uint32_t>(parse_integer(lexer_)); };
    return {number(), number(), number()};
  }

  void parse_position() {
    const Position place = parse_place();
    Position position = place;
    if (lexer_.accept(",")) {
      lexer_.skip_past("inlined_at");
      position.inlined_at = latest_at_[parse_place()];
    }
    const auto [known, added] = numbers_.try_emplace(position, body_.positions.size());
    if (added) body_.positions.push_back(position);
    latest_at_[place] = known->second;
    if (position.line != 0) position_ = known->second;
  }

  void parse_pragma() {
    const std::string text = unquote(lexer_.next());
    lexer_.skip_past(";");
    Lexer words(text);
    if (words.accept("used_bytes_mask")) used_bytes_ = parse_integer(words);
  }

  void parse_label(std::string_view name) {
    Scope& scope = body_.scopes[scope_];
    if (lexer_.accept(".branchtargets")) {
      scope.branch_tables[name] = parse_operands(lexer_, ";");
    } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      lexer_.skip_past(";");
    } else {
      scope.labels[name] = body_.statements.size();
    }
  }

  void parse_statement() {
    Statement statement{.scope = scope_, .position = position_};
    if (lexer_.accept("@")) statement.guard = parse_operand(lexer_);
    statement.opcode = lexer_.next();
    if (lexer_.accept(":")) return parse_label(statement.opcode);
    if (statement.opcode.starts_with("call")) {
      do {
        statement.operands.push_back(
            lexer_.accept("(") ? Operand{.kind = Operand::list, .items = parse_operands(lexer_, ")")}
                               : parse_operand(lexer_));
      } while (lexer_.accept(","));
      lexer_.expect(";");
    } else {
      statement.operands = parse_operands(lexer_, ";");
    }
    statement.used_bytes = std::exchange(used_bytes_, std::nullopt);
    body_.statements.push_back(std::move(statement));
  }

  Lexer lexer_;
  Body body_{.scopes = {Scope{}}, .positions = {Position{}}};
  std::uint32_t scope_ = 0;
  std::uint32_t position_ = 0;
  std::optional<std::uint32_t> used_bytes_;
  std::map<Position, std::uint32_t> numbers_;
  std::map<Position, std::uint32_t> latest_at_;
};

}  // namespace

Module parse_module(std::string_view text) {
  Module module;
  Lexer lexer(text);
  while (!lexer.at_end()) {
    const bool external = lexer.accept(".extern");
    if (lexer.accept(".visible") || lexer.accept(".weak") || lexer.accept(".common")) continue;
    if (lexer.accept(".version") || lexer.accept(".target")) {
      do {
        lexer.next();
      } while (lexer.accept(","));
    } else if (lexer.accept(".address_size")) {
      lexer.expect("64");
    } else if (lexer.accept(".file")) {
      const std::uint64_t number = parse_integer(lexer);
      module.files[number] = unquote(lexer.next());
      while (lexer.accept(",")) lexer.next();
    } else if (lexer.accept(".section")) {
      lexer.next();
      lexer.take_braces();
    } else if (lexer.accept(".pragma")) {
      lexer.skip_past(";");
    } else if (lexer.peek() == ".entry" || lexer.peek() == ".func") {
      parse_function(lexer, module);
    } else {
      parse_declaration(lexer, external, module.variables);
    }
  }
  return module;
}

Body parse_body(std::string_view text) { return BodyParser(text).parse(); }

}  // namespace warpgrade::cpu_device::ptx
