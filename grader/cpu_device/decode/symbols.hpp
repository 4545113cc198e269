#pragma once

#include <map>

#include "cpu_device/decode/decoder.hpp"

namespace warpgrade::cpu_device {

// What the names in one function stand for.
class Symbols {
 public:
  // A variable's address is `base` plus `offset`.
  struct Meaning {
    Value base;
    u64 offset = 0;
    Space space = Space::none;  // None for a register, or any other plain value.
    u32 bytes = 0;
    Type type;
  };

  Symbols(KernelBuilder& builder, const ptx::Function& function, const ptx::Body& body, u32 index);

  Meaning meaning_of(std::string_view name, u32 scope);
  u32 label(std::string_view name, u32 scope) const;
  const std::vector<ptx::Operand>& branch_table(std::string_view name, u32 scope) const;
  u32 frame_bytes() const { return frame_bytes_; }

  u32 array_bytes() const { return array_bytes_; }

 private:
  Meaning meaning_of_variable(const ptx::Variable& variable, std::string_view name);
  Meaning meaning_of_builtin(std::string_view name);
  FrameSlot place_in_frame(const ptx::Variable& variable);

  KernelBuilder& builder_;
  const ptx::Body& body_;
  u32 frame_bytes_ = 0;
  u32 array_bytes_ = 0;
  std::map<std::string_view, Meaning> parameters_;
  std::map<std::pair<const ptx::Variable*, std::string_view>, Meaning> meanings_;
};

}  // namespace warpgrade::cpu_device
