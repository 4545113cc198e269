#include "cpu_device/model/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/warp_clock.hpp"

namespace warpgrade::model {
namespace {

// To save registers, ptxas often waits for a few loads before it issues the next. It also unrolls loops
// further.
double wait_factor(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                   const toolchain::KernelResources& resources) {
  std::vector<double> executions(launch.instructions.size());
  double requests = 0;
  for (const std::size_t index : main_loads(launch)) {
    const InstructionProfile& load = launch.instructions[index];
    executions[index] = static_cast<double>(load.warps);
    requests += static_cast<double>(std::max(load.warps, load.traffic.requests));
  }
  const double warps = static_cast<double>(launch.blocks_executed) * occupancy.warps_per_block;
  if (std::ranges::none_of(executions, [&](double count) { return count > warps; })) return 1;  // No loop.

  // With a latency of one for those loads and none for the rest, the clock counts the waits.
  WarpClock clock(gpu.registers_for_loads * resources.registers);
  double waits = 0;
  for (std::size_t index = 0; index < executions.size(); ++index) {
    const InstructionProfile& instruction = launch.instructions[index];
    clock.issue(instruction, 0, executions[index]);
    if (instruction.ends_stretch || is_block_barrier(instruction)) waits += clock.end_stretch(0);
  }
  if (waits == 0 || resources.waits_per_load == 0) return 1;
  const double factor = resources.waits_per_load * requests / waits;
  // Fewer waits are longer ones, since each lasts until the slowest of more loads has arrived.
  return factor > 1 ? factor : std::pow(factor, gpu.fewer_waits_exponent);
}

}  // namespace

std::vector<std::size_t> main_loads(const LaunchProfile& launch) {
  std::vector<std::size_t> loads;
  std::uint64_t most = 0;
  for (std::size_t index = 0; index < launch.instructions.size(); ++index) {
    const InstructionProfile& it = launch.instructions[index];
    if (!is_load(it, Space::global) || it.traffic.batches_in_flight != 0) continue;
    loads.push_back(index);
    most = std::max(most, it.warps);
  }
  std::erase_if(loads, [&](std::size_t index) { return launch.instructions[index].warps <= most / 2; });
  return loads;
}

std::vector<Conditions> conditions_of(const Gpu& gpu, const std::vector<LaunchProfile>& launches,
                                      const toolchain::Kernels& kernels) {
  std::vector<Conditions> all;
  L2Contents in_l2;
  for (const LaunchProfile& launch : launches) {
    Conditions& conditions = all.emplace_back();
    if (const auto found = kernels.find(launch.kernel); found != kernels.end())
      conditions.resources = found->second;
    if (launch.blocks_executed == 0) continue;
    const Occupancy occupancy = occupancy_of(gpu, launch, conditions.resources.registers);
    conditions.wait_factor = wait_factor(gpu, launch, occupancy, conditions.resources);
    conditions.in_l2 = std::exchange(in_l2, contents_after(gpu, launch, occupancy, in_l2));
  }
  return all;
}

}  // namespace warpgrade::model
