#pragma once

#include <optional>
#include <vector>

#include "cpu_device/ir/lanes.hpp"

namespace warpgrade::cpu_device::jit {

enum Gpr : u8 { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14 };

// A register, or memory at one.
struct Operand {
  u8 number = 0;
  bool in_memory = false;
  s32 displacement = 0;
  bool plus_rax = false;
};

inline Operand at(Gpr base, std::size_t displacement) { return {base, true, static_cast<s32>(displacement)}; }

// The fields that name an instruction in both VEX and EVEX.
struct VectorOpcode {
  u8 prefix;  // None, 66, F3, F2.
  u8 map;     // 1 for 0F, 2 for 0F38, 3 for 0F3A.
  u8 byte;
  u8 memory_bytes = 64;  // That it reads or writes with 64-byte vectors.
  bool pairs = false;    // Its elements have 64 bits, which only EVEX says.
};

// Encodes the few shapes of x86-64 instruction that the compiler needs.
class Assembler {
 public:
  void bytes(std::initializer_list<u8> some) { code_.insert(code_.end(), some); }
  void word(u32 bits);
  void set_word(std::size_t place, u32 bits);
  void push(Gpr reg) { with_register(0x50, reg); }
  void pop(Gpr reg) { with_register(0x58, reg); }
  // An instruction of one opcode byte on general registers.
  void general(u8 opcode, u8 reg, Operand other, bool wide = true);
  // Its vectors have this many bytes. AVX-512 is used for 64 alone.
  void vector(VectorOpcode opcode, u32 length, u8 reg, u8 source, Operand other);

  std::vector<u8>& code() { return code_; }

 private:
  void with_register(u8 opcode, Gpr reg);
  void operands(u8 reg, Operand other, s32 scale);

  std::vector<u8> code_;
};

}  // namespace warpgrade::cpu_device::jit
