// Parses PTX text into syntax, without knowing what any instruction does. The text comes from the student, so
// anything unexpected throws Unsupported.
// May use: ir.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu_device/ir/type.hpp"

// PTX as written. The views point into the module's text.
namespace warpgrade::cpu_device::ptx {

struct Operand {
  enum Kind { symbol, integer, single_bits, double_bits, address, list };
  Kind kind = integer;
  std::string_view name;    // Of a symbol, or the base of an address.
  std::uint64_t value = 0;  // Of a number, or the offset from `name`.
  bool negated = false;
  std::vector<Operand> items;  // Of `{a, b}`, `(a, b)` or `a|b`; a texture's coordinates.
};

// The bits that a number has as a value of `type`.
std::uint64_t bits_as(const Operand& number, Type type);

struct Variable {
  std::string_view name;
  Space space = Space::none;  // None for registers.
  Type type;
  std::uint32_t alignment = 1;
  std::uint64_t bytes = 0;
  bool numbered = false;  // `%r<9>` declares %r0 to %r8.
  bool external = false;
  bool managed = false;
  std::vector<Operand> initialiser;
};

// A `.loc`. Position 0 is the unknown one.
struct Position {
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t inlined_at = 0;
  auto operator<=>(const Position&) const = default;
};

struct Statement {
  std::string_view opcode;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::uint32_t scope = 0;
  std::uint32_t position = 0;
  // Of a load that the compiler has widened: a bit for each byte that the source reads.
  std::optional<std::uint32_t> used_bytes;
};

struct Scope {
  std::uint32_t parent = 0;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, std::uint32_t> labels;  // To the statement that follows.
  std::map<std::string_view, std::vector<Operand>> branch_tables;
};

struct Body {
  std::vector<Statement> statements;
  std::vector<Scope> scopes;
  std::vector<Position> positions;
};

struct Function {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t max_threads = 1024;
  std::optional<std::string_view> body;  // Parsed on demand: libraries bring many kernels that never run.
};

struct Module {
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Function> functions;
  std::map<std::uint32_t, std::string> files;
};

// Both throw Unsupported on text that they can't read.
Module parse_module(std::string_view text);
Body parse_body(std::string_view text);

}  // namespace warpgrade::cpu_device::ptx
