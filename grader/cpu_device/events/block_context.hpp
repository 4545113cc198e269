#pragma once

#include <vector>

#include "cpu_device/events/attempt_context.hpp"

namespace warpgrade::cpu_device {

// Something that a block gave out, with the block's place in the order of execution.
template <class Item>
struct FromBlock {
  u64 ordinal;
  Item item;
};

// What the blocks on one host thread have found.
struct FindingLog {
  std::vector<FromBlock<Finding>> findings;
  std::vector<u64> reported;  // For each location, a bit for each kind and severity.
};

// What observers see of a running block, and how they report on it.
class BlockContext {
 public:
  BlockContext(AttemptContext& attempt, FindingLog& log);

  // Each kind is reported once for a line. False when that has been done. Ask only of a fault that is
  // certain, since this ends lockstep.
  bool is_unreported(FindingKind kind, Severity severity, u32 location) const;
  void report(u32 location, Finding finding);
  [[noreturn]] void fail(Fault fault);

  AttemptContext& attempt;
  const Launch& launch;
  const Kernel& kernel;
  DeviceMemory& memory;
  const bool checks;

  u64 ordinal = 0;  // Its position in the order of execution.
  u64 index = 0;
  bool counts_traffic = false;
  bool in_lockstep = false;  // Then the first warp's Interest stands for all.
  u32 live_threads = 0;
  std::vector<Region> shared;  // One for each of the kernel's shared variables.
  Region local;                // `size` is one thread's; their frames lie `local_stride` apart.
  u32 local_stride = 0;

 private:
  FindingLog& log_;
};

// Some lanes of one warp at one instruction.
struct Execution {
  BlockContext& block;
  const Instruction& instruction;
  u32 first_thread;  // That of lane 0.
  Mask lanes;

  u32 warp() const { return first_thread / warp_size; }
  u32 first_lane() const { return std::countr_zero(lanes); }
};

// Ends the launch with a finding at this instruction. The message is completed with the thread.
[[noreturn]] void halt(const Execution& where, u32 lane, Fault fault, FindingKind kind,
                       std::string_view message, std::string_view cure);

}  // namespace warpgrade::cpu_device
