#include "cpu_device/jit/x86.hpp"

#include <cstring>

namespace warpgrade::cpu_device::jit {

void Assembler::word(u32 bits) {
  code_.resize(code_.size() + sizeof bits);
  set_word(code_.size() - sizeof bits, bits);
}

void Assembler::set_word(std::size_t place, u32 bits) { std::memcpy(&code_[place], &bits, sizeof bits); }

// A displacement of one byte counts in units of `scale`.
void Assembler::operands(u8 reg, Operand other, s32 scale) {
  const u32 middle = (reg & 7) << 3;
  const u32 base = other.number & 7;
  if (!other.in_memory) return code_.push_back(0xC0 | middle | base);
  const bool is_short = other.displacement % scale == 0 && other.displacement / scale >= -128 &&
                        other.displacement / scale < 128;
  const bool has_index_byte = other.plus_rax || base == rsp;
  code_.push_back((is_short ? 0x40 : 0x80) | middle | (has_index_byte ? 4 : base));
  if (has_index_byte) code_.push_back((other.plus_rax ? rax : rsp) << 3 | base);
  if (is_short) return code_.push_back(other.displacement / scale);
  word(other.displacement);
}

void Assembler::with_register(u8 opcode, Gpr reg) {
  if (reg >= r8) code_.push_back(0x41);
  code_.push_back(opcode | (reg & 7));
}

void Assembler::general(u8 opcode, u8 reg, Operand other, bool wide) {
  const u32 rex = (wide ? 8 : 0) | reg >> 3 << 2 | other.number >> 3;
  if (rex != 0) code_.push_back(0x40 | rex);
  code_.push_back(opcode);
  operands(reg, other, 1);
}

void Assembler::vector(VectorOpcode opcode, u32 length, u8 reg, u8 source, Operand other) {
  // The prefixes hold the upper bits of registers' numbers, inverted.
  const auto inverted = [](u32 number, u32 bit) { return ~number >> bit & 1; };
  const u32 extensions =
      inverted(reg, 3) << 7 | inverted(other.number, 4) << 6 | inverted(other.number, 3) << 5;
  const u32 middle = (~source & 15) << 3 | opcode.prefix;
  if (length == 64) {
    code_.push_back(0x62);
    code_.push_back(extensions | inverted(reg, 4) << 4 | opcode.map);
    code_.push_back((opcode.pairs ? 0x80 : 0) | middle | 4);
    code_.push_back(0x40 | inverted(source, 4) << 3);
  } else {
    code_.push_back(0xC4);
    code_.push_back(extensions | opcode.map);
    code_.push_back(middle | (length == 32 ? 4 : 0));
  }
  code_.push_back(opcode.byte);

  operands(reg, other, length == 64 ? opcode.memory_bytes : 1);
}

}  // namespace warpgrade::cpu_device::jit
