#include <algorithm>
#include <map>
#include <tuple>

#include "cpu_device/counters/machine_code.hpp"

namespace warpgrade::cpu_device {
namespace {

// For each register, how many of its low bits are certain to be zero.
class Alignments {
 public:
  explicit Alignments(const Kernel& kernel)
      : of_register_(kernel.virtual_registers, enough), of_row_(kernel.rows + 1, unset) {
    for (const Kernel::Constant& constant : kernel.constants) constants_[constant.row] = constant.value;
    for (const Kernel::ParameterRow& parameter : kernel.parameter_rows) of_row_[parameter.row] = 0;
    for (const Kernel::SpecialRow& special : kernel.specials) of_row_[special.row] = 0;
    for (const auto& [row, value] : constants_) of_row_[row] = std::min<u32>(enough, std::countr_zero(value));

    // Starting from the best case lets a pointer stay aligned around a loop.
    for (bool changed = true; std::exchange(changed, false);) {
      for (const Instruction& instruction : kernel.instructions) {
        const u32 zeros = of_result(instruction);
        for (const Value& result : instruction.results) {
          changed |= zeros < of_register_[result.id];
          of_register_[result.id] = std::min(of_register_[result.id], zeros);
        }
      }
    }
  }

  u32 of(const Value& value) const {
    return of_row_[value.row] != unset ? of_row_[value.row] : of_register_[value.id];
  }

 private:
  // No access is wider than 16 bytes.
  static constexpr u32 enough = 4;
  static constexpr u32 unset = ~u32{0};

  u32 of_result(const Instruction& instruction) const {
    const Form& form = instruction.form;
    const std::vector<Value>& arguments = instruction.arguments;
    if (instruction.results.size() != 1 || arguments.empty() || instruction.form.type().is_float() ||
        instruction.form.has("hi"))
      return 0;
    const u32 first = of(arguments[0]);
    if (form.is(Opcode::mov, Opcode::pack, Opcode::cvt, Opcode::cvta, Opcode::neg)) return first;
    if (arguments.size() < 2) return 0;

    const u32 second = of(arguments[1]);
    if (form.is(Opcode::add, Opcode::sub, Opcode::or_, Opcode::xor_, Opcode::selp))
      return std::min(first, second);
    if (form.is(Opcode::and_)) return std::max(first, second);
    if (form.is(Opcode::mul)) return first + second;
    if (form.is(Opcode::mad)) return std::min(first + second, of(arguments.back()));
    if (!form.is(Opcode::shl)) return 0;
    const auto shift = constants_.find(arguments[1].row);
    return shift == constants_.end() ? first : first + std::min<u64>(shift->second, enough);
  }

  std::vector<u32> of_register_;
  std::vector<u32> of_row_;  // Of those that hold no register.
  std::map<u32, u64> constants_;
};

// The accesses through one address register, by offset.
using Neighbours = std::map<s64, u32>;

void join(const Kernel& kernel, const Neighbours& neighbours, u32 alignment,
          std::vector<JoinedAccess>& joined) {
  for (const s64 width : {16, 8}) {
    if (width > 1 << alignment) continue;
    for (const auto& [offset, index] : neighbours) {
      if (offset % width != 0 || joined[index].bytes != 0) continue;
      std::vector<u32> group;
      s64 end = offset;
      for (auto next = neighbours.find(end); end < offset + width && next != neighbours.end();
           next = neighbours.find(end)) {
        group.push_back(next->second);
        end += kernel.instructions[next->second].bytes;
      }
      if (end != offset + width || group.size() < 2) continue;
      for (const u32 member : group) joined[member] = {std::ranges::min(group), static_cast<u32>(width)};
    }
  }
}

}  // namespace

std::vector<bool> loads_unrolled_by_ptxas(const Kernel& kernel) {
  // In instructions: nvcc unrolls shorter loops itself, and ptxas leaves longer ones.
  constexpr u32 shortest = 24;
  constexpr u32 longest = 64;
  std::vector<bool> unrolled(kernel.instructions.size());
  for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
    const BasicBlock& loop = kernel.basic_blocks[index];
    if (loop.flow != Flow::branch || loop.taken != index || loop.count < shortest || loop.count > longest)
      continue;
    for (u32 i = loop.first; i < loop.first + loop.count; ++i) {
      const Instruction& load = kernel.instructions[i];
      unrolled[i] =
          load.form.is(Opcode::ld) && load.space == Space::shared && load.bytes == 4 && !load.is_strong();
    }
  }
  return unrolled;
}

std::vector<JoinedAccess> join_shared_accesses(const Kernel& kernel) {
  const Alignments alignments(kernel);
  std::vector<JoinedAccess> joined(kernel.instructions.size());
  std::vector<u32> versions(kernel.rows + 1);
  for (const BasicBlock& basic_block : kernel.basic_blocks) {
    std::map<std::tuple<Touch, u32, u32, u32>, Neighbours> by_address;
    u32 tensor_instructions = 0;  // Nothing is moved across one.
    for (u32 i = basic_block.first; i < basic_block.first + basic_block.count; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      const bool plain = instruction.form.is(Opcode::ld, Opcode::st) && !instruction.form.has("volatile");
      if (plain && instruction.space == Space::shared && instruction.bytes >= 4 && !instruction.guard) {
        const u32 row = instruction.arguments[0].row;
        by_address[{instruction.touch(), row, versions[row], tensor_instructions}].emplace(
            instruction.offset[0], i);
      }
      if (instruction.needs_whole_warp()) ++tensor_instructions;
      for (const Value& result : instruction.results) ++versions[result.row];
    }
    for (const auto& [address, neighbours] : by_address)
      join(kernel, neighbours, alignments.of(kernel.instructions[neighbours.begin()->second].arguments[0]),
           joined);
  }
  return joined;
}

}  // namespace warpgrade::cpu_device
