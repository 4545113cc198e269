// The typed form of a kernel that all later steps read: opcodes and their table of properties, instructions
// and basic blocks. Only form.cpp reads an opcode's text.
// May use: common.
#pragma once

#include <string>
#include <vector>

#include "common/finding.hpp"
#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

// A straight run of instructions. Only the last may jump. One that waits for other lanes stands alone,
// but a tensor instruction takes along what follows it.
// A warp runs its lowest basic block first, so the order of basic blocks decides where lanes meet again.
struct BasicBlock {
  u32 first = 0;
  u32 count = 0;
  u32 straight = 0;       // The count without a closing jump, call or barrier.
  u32 thread_weight = 0;  // For each thread, in the budget's instructions.
  u32 next = 0;
  u32 taken = 0;
  u16 condition = 0;  // The row that a branch tests.
  bool negated = false;
  bool collective = false;
  bool syncs_threads = false;  // Its barrier is the plain one of __syncthreads().
  Flow flow = Flow::next;
};

enum class Special : u8 {
  thread_x,
  thread_y,
  thread_z,
  block_x,
  block_y,
  block_z,
  block_size_x,
  block_size_y,
  block_size_z,
  grid_size_x,
  grid_size_y,
  grid_size_z,
  lane,
  warp,
  lanes_equal,
  lanes_below,
  lanes_up_to,
  lanes_above,
  lanes_from,
  multiprocessor,
  multiprocessors,
  dynamic_shared_bytes,
  total_shared_bytes,
  workspace_high,
  workspace_low,
};

constexpr bool varies_by_block(Special which) {
  return (which >= Special::block_x && which <= Special::block_z) || which == Special::multiprocessor;
}

struct SharedVariable {
  std::string name;
  u32 bytes = 0;
  bool dynamic = false;
  bool reserved = false;  // For the toolkit, whose use of it is not the program's concern.
};

struct DeviceFunction {
  u64 address = 0;
  u32 entry = 0;  // A basic block.
  u32 frame_bytes = 0;
  u32 array_bytes = 0;  // The part of its frame that a GPU has too: there, arguments travel in registers.
  u32 first_row = 0;
  u32 end_row = 0;
  std::vector<FrameSlot> results;
  std::vector<FrameSlot> parameters;
};

// A kernel and the functions that it can call, decoded once.
struct Kernel {
  struct Constant {
    u16 row;
    u64 value;
  };
  struct ParameterRow {
    u16 row;
    u32 offset;
    Type type;
  };
  struct SpecialRow {
    u16 row;
    Special which;
  };

  std::string name;           // Mangled.
  std::string readable_name;  // As in the source.
  std::vector<FrameSlot> parameters;
  u32 parameter_bytes = 0;
  u64 max_threads = 1024;
  u32 static_shared_bytes = 0;
  u32 local_bytes = 0;
  bool may_recurse = false;
  std::vector<SharedVariable> shared_variables;

  std::vector<Instruction> instructions;

  std::vector<BasicBlock> basic_blocks;
  std::vector<DeviceFunction> functions;  // The kernel itself is the first.
  std::vector<SourceLocation> locations;  // The first is the unknown one.

  u32 virtual_registers = 0;
  std::vector<u32> live_until;  // For each of them, the last instruction at which its row matters.
  // For each of them, whether it depends on nothing but the launch and the thread's place in its block.
  std::vector<bool> is_fixed;
  u32 rows = 0;
  u16 frame_row = 0;    // The address of the running function's local memory.
  u16 scratch_row = 0;  // The first of `scratch_rows`.
  static constexpr u16 scratch_rows = 12;
  std::vector<Constant> constants;
  std::vector<ParameterRow> parameter_rows;
  std::vector<SpecialRow> specials;
  std::vector<u16> undefined_rows;  // May be read before they are written, so they start as poison.

  // Blocks may draw their work from a counter. Here the first then does it all, where a GPU would share it
  // out.
  bool draws_work = false;
  bool order_matters = false;    // Blocks can see each other's progress, so they run on one thread.
  bool only_accumulates = true;  // But for integer additions with unused results, the order would not matter.
  bool waits_for_blocks = false;  // It polls global memory in a loop.
  bool has_fence = false;         // Or a release.

  const Instruction& last_of(const BasicBlock& basic_block) const {
    return instructions[basic_block.first + basic_block.count - 1];
  }
  std::optional<u64> constant_in(Value value) const {
    const auto found = std::ranges::find(constants, value.row, &Constant::row);
    return found == constants.end() ? std::nullopt : std::optional(found->value);
  }
  bool is_zero(Value value) const { return constant_in(value) == 0U; }
};

}  // namespace warpgrade::cpu_device
