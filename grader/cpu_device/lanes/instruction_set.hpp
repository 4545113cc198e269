#pragma once

#include <cstdint>

namespace warpgrade::cpu_device {

enum class InstructionSet : std::uint8_t { portable, avx2, avx512 };

// The widest that the processor has, or the one that WARPGRADE_SIMD names (portable, avx2) if it is narrower.
InstructionSet best_instruction_set() noexcept;
extern const InstructionSet chosen_instruction_set;  // The same, once main() has begun.

// Declares a table that a .simd.cpp file defines as WARPGRADE_INSTRUCTION_SET::name, and name_for(set) to
// choose among its copies. Such a file is compiled once for each instruction set. It must define nothing else
// that the linker can see, or code for a newer processor could replace the portable copy of an inline
// function.
// clang-format off
#ifndef WARPGRADE_ONLY_SET
#define WARPGRADE_VECTOR_TABLE(Table, name)                                                          \
  namespace portable { extern const Table name; }                                                    \
  namespace avx2 { extern const Table name; }                                                        \
  namespace avx512 { extern const Table name; }                                                      \
  inline const Table& name##_for(InstructionSet set) noexcept {                                      \
    if (set == InstructionSet::avx512) return avx512::name;                                          \
    return set == InstructionSet::avx2 ? avx2::name : portable::name;                                \
  }
#else
#define WARPGRADE_VECTOR_TABLE(Table, name)                                                          \
  namespace WARPGRADE_ONLY_SET { extern const Table name; }                                          \
  inline const Table& name##_for(InstructionSet /*set*/) noexcept { return WARPGRADE_ONLY_SET::name; }
#endif
// clang-format on

}  // namespace warpgrade::cpu_device
