#include "cpu_device/races/shadow_plan.hpp"

#include <cstring>

namespace warpgrade::cpu_device {

ShadowPlan::ShadowPlan(const Kernel& kernel) {
  for (const Instruction& instruction : kernel.instructions) {
    if (instruction.touch() == Touch::read) continue;
    const u32 shift = std::countr_zero(instruction.bytes);
    if (instruction.may_reach(Space::global)) global_cell_shift = std::min(global_cell_shift, shift);
    if (instruction.may_reach(Space::shared)) shared_cell_shift = std::min(shared_cell_shift, shift);
  }
}

void ShadowPlan::on(const LaunchBegins& event) {
  const Launch& launch = event.launch;
  const DeviceMemory& memory = event.environment.memory;
  const std::tuple shape(launch.grid, launch.block, launch.dynamic_shared_bytes);
  if (std::exchange(shape_, shape) != shape || !event.environment.options.checks)
    levels_ = {.shared = std::vector(launch.kernel->shared_variables.size(), ShadowLevel::writes)};

  // The next launch may write another part, and finds that one from the cheapest level.
  for (const auto& [address, part] : std::exchange(levels_.written_parts, {})) levels_.global.erase(address);
  const std::map<u64, ShadowLevel> before = std::exchange(levels_.global, {});
  const auto carry_over = [&](u64 from, u64 to) {
    const auto found = before.find(from);
    if (found != before.end() && to != 0) levels_.global[to] = std::max(levels_.global[to], found->second);
  };
  const auto start_of = [&](u64 pointer) {
    const Allocation* allocation = memory.find(pointer);
    return allocation == nullptr || allocation->freed ? 0 : allocation->address;
  };
  arguments_.resize(launch.parameters.size() / sizeof(u64));
  for (std::size_t index = 0; index < arguments_.size(); ++index) {
    u64 word = 0;
    std::memcpy(&word, &launch.parameters[index * sizeof word], sizeof word);
    carry_over(std::exchange(arguments_[index], start_of(word)), start_of(word));
  }
  if (before.empty()) return;
  for (const Kernel::Constant& constant : launch.kernel->constants)
    carry_over(start_of(constant.value), start_of(constant.value));
}

}  // namespace warpgrade::cpu_device
