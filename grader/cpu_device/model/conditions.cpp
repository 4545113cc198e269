#include "cpu_device/model/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/warp_clock.hpp"

namespace warpgrade::model {
namespace {

double requests_of(const InstructionProfile& load) {
  return static_cast<double>(std::max(load.warps, load.traffic.requests));
}

double main_requests(const LaunchProfile& launch) {
  double requests = 0;
  for (const std::size_t index : main_loads(launch)) requests += requests_of(launch.instructions[index]);
  return requests;
}

// Whether the main loads are those of the machine code's main loop. A short loop that copies a tile never
// enters its unrolled form: its remainder runs, and each of those loads runs no more often than the barrier
// after it.
bool runs_main_loop(const LaunchProfile& launch, const Occupancy& occupancy,
                    const toolchain::MainLoop& loop) {
  std::uint64_t executions = 0;
  for (const std::size_t index : main_loads(launch))
    executions = std::max(executions, launch.instructions[index].warps);
  const double warps = static_cast<double>(launch.blocks_executed) * occupancy.warps_per_block;
  const auto runs_as_often = [&](const InstructionProfile& it) {
    return is_block_barrier(it) && it.warps == executions;
  };
  return loop.loads > 0 && static_cast<double>(executions) > warps &&
         (loop.has_barrier || std::ranges::none_of(launch.instructions, runs_as_often));
}

// The PTX does not show addresses that ptxas computes anew in each iteration to save registers.
double extra_issue_per_load(const Gpu& gpu, const LaunchProfile& launch, const toolchain::MainLoop& loop) {
  const double uniform_cycles =
      gpu.uniform_cycles * (loop.uniform_instructions + loop.uniform_multiplications);
  const double iterations = main_requests(launch) / loop.loads;
  double extra = iterations * std::max(loop.instructions, uniform_cycles) / gpu.schedulers;
  for (const InstructionProfile& instruction : launch.instructions) {
    extra -= static_cast<double>(instruction.traffic.requests) / gpu.schedulers;
    if (instruction.traffic.space == Space::none)
      extra -= static_cast<double>(instruction.warps) *
               instruction_cost(gpu, launch, instruction).demand.of(Unit::issue);
  }
  return std::max(extra, 0.0) / main_requests(launch);
}

// To save registers, ptxas often waits for a few loads before it issues the next. It also unrolls loops
// further.
double wait_factor(const Gpu& gpu, const LaunchProfile& launch, const toolchain::KernelResources& resources) {
  std::vector<double> executions(launch.instructions.size());
  for (const std::size_t index : main_loads(launch))
    executions[index] = static_cast<double>(launch.instructions[index].warps);

  // With a latency of one for those loads and none for the rest, the clock counts the waits.
  WarpClock clock(gpu.registers_for_loads * resources.registers);
  double waits = 0;
  for (std::size_t index = 0; index < executions.size(); ++index) {
    const InstructionProfile& instruction = launch.instructions[index];
    clock.issue(instruction, 0, executions[index]);
    if (instruction.ends_stretch || is_block_barrier(instruction)) waits += clock.end_stretch(0);
  }
  const toolchain::MainLoop& loop = resources.main_loop;
  if (waits == 0 || loop.waits == 0) return 1;
  const double factor = loop.waits / loop.loads * main_requests(launch) / waits;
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
    if (runs_main_loop(launch, occupancy, conditions.resources.main_loop)) {
      conditions.wait_factor = wait_factor(gpu, launch, conditions.resources);
      conditions.extra_issue_per_load = extra_issue_per_load(gpu, launch, conditions.resources.main_loop);
    }
    conditions.in_l2 = std::exchange(in_l2, contents_after(gpu, launch, occupancy, in_l2));
  }
  return all;
}

}  // namespace warpgrade::model
