#pragma once

#include <span>
#include <utility>
#include <vector>

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

// The instructions that one function on vectors stands for.
struct Signature {
  const char* forms;  // As in PTX, separated by spaces.
  u32 operands;
  u32 wide_operands;  // A bit for each, the result first.
};

// `wide` tells of the result, and then of each argument.
constexpr Signature signature_of(const char* forms, std::initializer_list<bool> wide) {
  Signature signature{forms, 0, 0};
  for (const bool is_wide : wide) signature.wide_operands |= (is_wide ? 1U : 0U) << signature.operands++;
  return signature;
}

class SignatureIndex {
 public:
  // The entries have a `signature` each.
  template <class Entry>
  explicit SignatureIndex(std::span<const Entry> entries) {
    for (const Entry& entry : entries) add(entry.signature);
  }

  // The number of the entry that computes this instruction.
  std::optional<u32> find(const Instruction& instruction) const;

 private:
  void add(const Signature& signature);

  std::vector<Signature> signatures_;
  std::array<std::vector<std::pair<Form, u32>>, opcode_table.size()> by_opcode_;
};

}  // namespace warpgrade::cpu_device
