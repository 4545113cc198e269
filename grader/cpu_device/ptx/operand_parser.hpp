#pragma once

#include "cpu_device/ptx/lexer.hpp"
#include "cpu_device/ptx/syntax.hpp"

namespace warpgrade::cpu_device::ptx {

std::uint64_t parse_integer(Lexer& lexer);
Operand parse_operand(Lexer& lexer);
// Operands separated by commas, through `end`.
std::vector<Operand> parse_operands(Lexer& lexer, std::string_view end);
// A value or nested braces of them, flattened.
std::vector<Operand> parse_initialiser(Lexer& lexer);

}  // namespace warpgrade::cpu_device::ptx
