#pragma once

#include <optional>
#include <vector>

#include "cpu_device/ir/kernel.hpp"
#include "cpu_device/jit/code.hpp"

namespace warpgrade::cpu_device::jit {

// Loads through one address register, at offsets that keep their alignment. They are checked together.
struct AddressStream {
  u32 leader = 0;  // The first of the instructions.
  Space space = Space::none;
  u32 alignment = 0;
  s32 lowest = 0;  // Of the offsets.
  u32 extent = 0;  // From there to the end of the furthest load.
  u32 row = 0;     // Where the addresses are, or are put by the trace's probe. High words follow.
};

// An integer in a loop that changes by the same amount in each iteration. The probe puts its first value in
// two rows, and that amount in two more. A signed one has its top bit flipped, so that all are ordered alike.
struct Progression {
  u32 instruction = 0;
  u32 argument = 0;
  bool wide = false;
  bool is_signed = false;
  u32 row = 0;
};

// What tells, before a loop runs, how often it will go round and what it will read.
struct LoopPlan {
  enum Relation : u8 { less, at_most, unequal };
  Relation goes_on_while = less;
  std::array<Progression, 2> compared;
  std::vector<Progression> widened;  // Addresses move evenly only while these don't wrap around.
  std::vector<Value> inductions;     // Registers that gain the same in each iteration.
  std::vector<Value> carried;        // The others that one iteration leaves for the next.
};

// Neighbouring instructions of one basic block that only compute and load, where no address depends on
// what they load. So all their accesses can be checked first, and they then need no checks of their own.
struct Trace {
  u32 first = 0;
  u32 end = 0;
  std::vector<AddressStream> streams;
  std::vector<u8> stream_of;  // For each instruction that loads, counted from `first`.
  bool needs_probe = false;
  u32 spare_row = 0;  // The last of the rows that it needs after the kernel's own.
  std::optional<LoopPlan> loop;
};

// The longest trace from `first`, which may be empty.
Trace trace_from(const Kernel& kernel, u32 first, u32 limit, bool with_loads);
// The traces of a basic block that are worth compiling, in order.
std::vector<Trace> traces_of(const Kernel& kernel, const BasicBlock& basic_block);
// For a basic block that is a loop by itself, and one trace with addresses that move evenly.
std::optional<Trace> loop_trace_of(const Kernel& kernel, u32 basic_block_index);

}  // namespace warpgrade::cpu_device::jit
