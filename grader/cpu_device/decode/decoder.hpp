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

// Appends a function's reachable instructions to the kernel as basic blocks, and gives its first basic block.
u32 append_basic_blocks(Kernel& kernel, std::vector<Instruction> instructions);
std::vector<u32> successors_of(const Kernel& kernel, const BasicBlock& basic_block);

// Whether some jump back leads over this basic block.
bool is_in_loop(const Kernel& kernel, u32 index);

// Marks the accesses and variables that the checks judge in their own way.
void recognise_idioms(Kernel& kernel);

// Gives each load whose value some threads may drop its UseCondition.
void find_use_conditions(Kernel& kernel);

// Gives rows to the virtual registers of these basic blocks. Registers that are never live together share
// one, which keeps a warp's registers in the processor's cache.
void allocate_rows(Kernel& kernel, u32 first_basic_block, u32 end_basic_block);

}  // namespace warpgrade::cpu_device
