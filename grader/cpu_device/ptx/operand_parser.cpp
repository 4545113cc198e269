#include "cpu_device/ptx/operand_parser.hpp"

#include <bit>
#include <charconv>

namespace warpgrade::cpu_device::ptx {
namespace {

// Expressions are parsed by recursion, and the text is the student's.
constexpr int deepest_nesting = 64;

Operand parse_number(Lexer& lexer) {
  if (lexer.accept("WARP_SZ")) return {.value = 32};
  if (!lexer.at_number()) lexer.fail();
  std::string_view text = lexer.peek();
  if (text.ends_with('U')) text.remove_suffix(1);
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  const bool prefixed = prefix == 'x' || prefix == 'f' || prefix == 'd' || prefix == 'b';
  const char* end = text.data() + text.size();
  Operand number;
  std::from_chars_result parsed{};
  if (prefixed) {
    if (prefix == 'f') number.kind = Operand::single_bits;
    if (prefix == 'd') number.kind = Operand::double_bits;
    parsed = std::from_chars(text.data() + 2, end, number.value, prefix == 'b' ? 2 : 16);
  } else if (text.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    parsed = std::from_chars(text.data(), end, real);
    number = {.kind = Operand::double_bits, .value = std::bit_cast<std::uint64_t>(real)};
  } else {
    parsed = std::from_chars(text.data(), end, number.value, text[0] == '0' ? 8 : 10);
  }
  if (parsed.ec != std::errc{} || parsed.ptr != end) lexer.fail();
  lexer.next();
  return number;
}

int precedence_of(std::string_view token) {
  if (token == "*" || token == "/") return 6;
  if (token == "+" || token == "-") return 5;
  if (token == "<<" || token == ">>") return 4;
  if (token == "&") return 3;
  if (token == "^") return 2;
  return token == "|" ? 1 : 0;
}

std::uint64_t apply_operator(char symbol, std::uint64_t left, std::uint64_t right) {
  const auto signed_left = static_cast<std::int64_t>(left);
  switch (symbol) {
    case '*': return left * right;
    case '+': return left + right;
    case '-': return left - right;
    case '<': return left << (right & 63);
    case '>': return signed_left >> (right & 63);
    case '&': return left & right;
    case '^': return left ^ right;
    case '|': return left | right;
    default:
      if (static_cast<std::int64_t>(right) <= 0) throw Unsupported("a constant division by zero or less");
      return signed_left / static_cast<std::int64_t>(right);
  }
}

Operand parse_expression(Lexer& lexer, int least_precedence, int depth) {
  constexpr int unary = 7;
  if (depth > deepest_nesting) lexer.fail();
  Operand left;
  if (lexer.accept("(")) {
    left = parse_expression(lexer, 1, depth + 1);
    lexer.expect(")");
  } else if (lexer.accept("-")) {
    left = parse_expression(lexer, unary, depth + 1);
    const std::uint64_t sign = std::uint64_t{1} << (left.kind == Operand::single_bits ? 31 : 63);
    left.value = left.kind == Operand::integer ? -left.value : left.value ^ sign;
  } else if (lexer.accept("~")) {
    left.value = ~parse_expression(lexer, unary, depth + 1).value;
  } else {
    lexer.accept("+");
    left = parse_number(lexer);
  }
  while (precedence_of(lexer.peek()) >= least_precedence) {
    const std::string_view symbol = lexer.next();
    const Operand right = parse_expression(lexer, precedence_of(symbol) + 1, depth + 1);
    if (left.kind != Operand::integer || right.kind != Operand::integer) lexer.fail();
    left.value = apply_operator(symbol[0], left.value, right.value);
  }
  return left;
}

Operand parse_scalar(Lexer& lexer) {
  const std::string_view token = lexer.peek();
  if (lexer.at_number() || token == "-" || token == "~" || token == "(" || token == "WARP_SZ") {
    return parse_expression(lexer, 1, 0);
  }
  Operand symbol{.kind = Operand::symbol, .negated = lexer.accept("!")};
  symbol.name = lexer.next();
  if (symbol.name == "generic" && lexer.accept("(")) {
    symbol.name = lexer.next();
    lexer.expect(")");
  }
  if (lexer.accept("+") || lexer.peek() == "-") symbol.value = parse_integer(lexer);
  return symbol;
}

Operand parse_braces(Lexer& lexer) {
  Operand list{.kind = Operand::list};
  lexer.expect("{");
  do {
    list.items.push_back(parse_scalar(lexer));
  } while (lexer.accept(","));
  lexer.expect("}");
  return list;
}

}  // namespace

std::uint64_t bits_as(const Operand& number, Type type) {
  if (type.kind == Type::predicate) return number.value != 0 ? ~std::uint64_t{0} : 0;
  if (number.kind == Operand::double_bits && type.bits <= 32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(number.value)));
  }
  if (number.kind == Operand::single_bits && type == f64) {
    return std::bit_cast<std::uint64_t>(
        double{std::bit_cast<float>(static_cast<std::uint32_t>(number.value))});
  }
  return number.value;
}

std::uint64_t parse_integer(Lexer& lexer) {
  const Operand number = parse_expression(lexer, 1, 0);
  if (number.kind != Operand::integer) lexer.fail();
  return number.value;
}

Operand parse_operand(Lexer& lexer) {
  if (lexer.accept("[")) {
    Operand address = parse_scalar(lexer);
    address.kind = Operand::address;
    if (lexer.accept(",")) address.items = parse_braces(lexer).items;
    lexer.expect("]");
    return address;
  }
  if (lexer.peek() == "{") return parse_braces(lexer);
  Operand first = parse_scalar(lexer);
  if (!lexer.accept("|")) return first;
  return {.kind = Operand::list, .items = {first, parse_scalar(lexer)}};
}

std::vector<Operand> parse_operands(Lexer& lexer, std::string_view end) {
  std::vector<Operand> operands;
  if (lexer.accept(end)) return operands;
  do {
    operands.push_back(parse_operand(lexer));
  } while (lexer.accept(","));
  lexer.expect(end);
  return operands;
}

std::vector<Operand> parse_initialiser(Lexer& lexer) {
  std::vector<Operand> values;
  std::size_t depth = 0;
  do {
    while (lexer.accept("{")) ++depth;
    if (lexer.peek() != "}") values.push_back(parse_scalar(lexer));
    // `0xFF00(symbol)` selects one byte of an address, in a packed structure.
    if (lexer.peek() == "(") lexer.fail();
    while (depth > 0 && lexer.accept("}")) --depth;
  } while (depth > 0 && lexer.accept(","));
  if (depth > 0) lexer.fail();
  return values;
}

}  // namespace warpgrade::cpu_device::ptx
