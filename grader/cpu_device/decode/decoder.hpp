#pragma once

#include <map>
#include <memory>

#include "cpu_device/decode/module.hpp"

namespace warpgrade::cpu_device {

std::unique_ptr<Kernel> decode_kernel(const Module& module, const ptx::Function& entry);

// What the functions of one kernel have in common while they are decoded.
class KernelBuilder {
 public:
  KernelBuilder(const Module& module, const ptx::Function& entry, Kernel& kernel);
  void build();

  const Module& module() const { return module_; }
  Kernel& kernel() { return kernel_; }

  Value new_register(bool wide) { return {.id = kernel_.virtual_registers++, .wide = wide}; }
  Value constant(u64 bits);
  Value special(Special which);
  Value parameter(u32 offset, Type type);
  Value frame() const { return frame_; }
  u32 shared_address(const ptx::Variable& variable);
  u32 location(const SourceLocation& where);
  u32 new_sites(u32 count) { return std::exchange(sites_, sites_ + count); }

  // Its index among the kernel's functions.
  u32 link(const ptx::Function& function);
  void link_all_functions();

 private:
  // A value with a row of its own, which is filled before the kernel starts.
  Value new_fixed_value();
  void size_local_memory();

  const Module& module_;
  Kernel& kernel_;
  Value frame_;
  u32 sites_ = 0;
  std::vector<const ptx::Function*> linked_;
  std::map<u64, Value> constants_;
  std::map<Special, Value> specials_;
  std::map<const ptx::Variable*, u32> shared_;
  std::map<SourceLocation, u32> locations_;
};

// One function's instructions, with `targets` as indices among them. Fills in its frame's layout.
std::vector<Instruction> lower_function(KernelBuilder& builder, const ptx::Function& function, u32 index);

// Chooses how an instruction runs, or throws Unsupported.
void bind_instruction(Instruction& instruction);
Op make_op(const Instruction& instruction, u32 index);

// An unrolled loop loads through one register at many offsets. Such loads share one look at their addresses.
void group_loads(Kernel& kernel, const Segment& segment);

// Appends a function's reachable instructions to the kernel as segments, and gives its first segment.
u32 append_segments(Kernel& kernel, std::vector<Instruction> instructions);
std::vector<u32> successors_of(const Kernel& kernel, const Segment& segment);

// Gives rows to the virtual registers of these segments. Registers that are never live together share one,
// which keeps a warp's registers in the processor's cache.
void allocate_rows(Kernel& kernel, u32 first_segment, u32 end_segment);

}  // namespace warpgrade::cpu_device
