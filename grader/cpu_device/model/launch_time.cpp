#include "cpu_device/model/launch_time.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/memory_cost.hpp"
#include "cpu_device/model/warp_clock.hpp"

namespace warpgrade::model {
namespace {

// It runs smoothly from the sum, for an exponent of 1, to the larger one.
double overlapped(double first, double second, double exponent) {
  const double larger = std::max(first, second);
  return larger > 0
             ? larger * std::pow(1 + std::pow(std::min(first, second) / larger, exponent), 1 / exponent)
             : 0;
}

// Units work side by side, but never perfectly: the result is a little above the largest demand.
double busy_cycles(const Gpu& gpu, const Demand& demand) {
  // Arithmetic is issued first, so those two don't add up.
  double busy = std::max({demand.of(Unit::issue), demand.of(Unit::fp32), demand.of(Unit::integer),
                          demand.of(Unit::fp64)}) /
                gpu.issue_share;
  for (const Unit unit : {Unit::special, Unit::tensor, Unit::l1})
    busy = overlapped(busy, demand.of(unit), gpu.core_overlap);
  for (const Unit unit : {Unit::l2, Unit::dram, Unit::atomics})
    busy = overlapped(busy, demand.of(unit), gpu.memory_overlap);
  return busy;
}

// The time of several workers that keep the units busy for `all`, if one of them takes `alone`, busy for
// `own`. It runs smoothly from `alone`, while they mostly wait, to `all`, once their waits are hidden.
double side_by_side(double alone, double own, double all, double exponent) {
  const double larger = std::max(alone, all);
  const auto raised = [&](double cycles) { return std::pow(cycles / larger, exponent); };
  return larger > 0 ? larger * std::pow(raised(alone) + raised(all) - raised(std::min({own, alone, all})),
                                        1 / exponent)
                    : 0;
}

// A warp has one scheduler, and with it that part of the multiprocessor's arithmetic.
double issue_cycles(const Gpu& gpu, const Demand& demand) {
  return gpu.schedulers *
         std::max({demand.of(Unit::issue), demand.of(Unit::fp32), demand.of(Unit::integer),
                   demand.of(Unit::fp64), demand.of(Unit::special), demand.of(Unit::tensor)});
}

struct BlockTime {
  double alone = 0;  // On a multiprocessor of its own.
  Demand demand;
};

// The code between two barriers. The warps of a block hide each other's waits within it, but for the first
// misses: after a barrier they all wait at once.
class Phase {
 public:
  Phase(const Gpu& gpu, double registers)
      : gpu_(gpu), clock_(gpu.registers_for_loads * registers), clock_without_misses_(clock_) {}

  void add(const InstructionProfile& instruction, const Cost& cost, double per_block, double per_warp) {
    const double issuing = per_warp * issue_cycles(gpu_, cost.demand);
    demand_.add(cost.demand, per_block);
    clock_.issue(instruction, issuing, per_warp * cost.latency);
    clock_without_misses_.issue(instruction, issuing, per_warp * (cost.latency - cost.miss_latency));
    longest_miss_ = std::max(longest_miss_, cost.miss_latency);
  }

  void end_stretch(double extra_cycles) {
    cycles_ += clock_.end_stretch(extra_cycles);
    cycles_without_misses_ += clock_without_misses_.end_stretch(extra_cycles);
  }

  // Each warp goes through it that many `times`. The next phase then begins.
  void end(double warps, double times, BlockTime& block) {
    const double all = busy_cycles(gpu_, demand_);
    const double own = std::max(all, issue_cycles(gpu_, demand_)) / warps;
    const double together =
        std::min(cycles_ - cycles_without_misses_, times * longest_miss_ * gpu_.misses_in_step);
    block.alone += together + side_by_side(cycles_ - together, own, all, gpu_.phase_overlap);
    block.demand.add(std::exchange(demand_, {}));
    cycles_ = cycles_without_misses_ = longest_miss_ = 0;
  }

 private:
  const Gpu& gpu_;
  WarpClock clock_;
  WarpClock clock_without_misses_;
  Demand demand_;
  double cycles_ = 0;  // Of one warp alone.
  double cycles_without_misses_ = 0;
  double longest_miss_ = 0;
};

// Of one of that many `blocks`, among which the counts are shared.
BlockTime block_time(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                     const std::vector<Cost>& costs, double registers, double blocks) {
  BlockTime block;
  Phase phase(gpu, registers);
  double copying = 0;                        // The least time in which its asynchronous copies can arrive.
  double warps = occupancy.warps_per_block;  // Those that take part in the current code.

  for (std::size_t i = 0; i < costs.size(); ++i) {
    const InstructionProfile& instruction = launch.instructions[i];
    const bool barrier = is_block_barrier(instruction);
    const bool last = i + 1 == costs.size();
    if (barrier) warps = occupancy.warps_per_block;
    // In a block that was stopped, the later warps have not had their turn.
    if (instruction.traffic.warps_involved > 0 && !launch.cut_short && !launch.draws_work)
      warps = std::clamp(static_cast<double>(instruction.traffic.warps_involved) / blocks, 1.0,
                         occupancy.warps_per_block);

    const double per_block = static_cast<double>(instruction.warps) / blocks;
    const double per_warp = per_block / warps;
    phase.add(instruction, costs[i], per_block, per_warp);
    if (const int batches = instruction.traffic.batches_in_flight; batches > 0)
      copying = std::max(copying, per_warp * costs[i].latency / batches);
    if (barrier || last || instruction.ends_stretch)
      phase.end_stretch(barrier ? 0 : per_warp * costs[i].latency);
    if (barrier) block.alone += per_warp * gpu.barrier_latency;
    if (barrier || last) phase.end(occupancy.warps_per_block, per_warp, block);
  }
  block.alone = overlapped(block.alone, copying, gpu.copy_overlap);
  return block;
}

std::vector<Cost> costs_of(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                           const Conditions& conditions) {
  const toolchain::KernelResources& resources = conditions.resources;
  const MemoryCosts memory(gpu, launch, occupancy, conditions.in_l2);
  std::vector<Cost> costs;
  for (const InstructionProfile& instruction : launch.instructions) {
    const Space space = instruction.traffic.space;
    if (space == Space::local && resources.stack_bytes == 0) {
      costs.emplace_back();  // ptxas has kept the array in registers after all.
    } else {
      costs.push_back(space == Space::none ? instruction_cost(gpu, launch, instruction)
                                           : memory.of(instruction));
    }
  }

  for (const std::size_t index : main_loads(launch)) {
    costs[index].demand.of(Unit::issue) *= 1 + conditions.extra_issue_per_load * gpu.schedulers;
    costs[index].latency *= conditions.wait_factor;
    costs[index].miss_latency *= conditions.wait_factor;
  }

  // Spills are not in the PTX. Registers are scarcest in the busiest loop, so they are put there.
  const auto busiest = std::ranges::max_element(launch.instructions, {}, &InstructionProfile::warps);
  if (busiest != launch.instructions.end())
    costs[busiest - launch.instructions.begin()].demand.add(memory.of_spill().demand,
                                                            resources.spill_bytes / 4.0 * gpu.spills_in_loop);
  return costs;
}

}  // namespace

LaunchTime launch_time(const Gpu& gpu, const LaunchProfile& launch, const Conditions& conditions,
                       const Weight& weight) {
  const toolchain::KernelResources& resources = conditions.resources;
  LaunchTime time{.occupancy = occupancy_of(gpu, launch, resources.registers)};
  const Occupancy& occupancy = time.occupancy;
  std::vector<Cost> costs = costs_of(gpu, launch, occupancy, conditions);
  for (std::size_t i = 0; weight && i < costs.size(); ++i) {
    const double factor = weight(launch.instructions[i]);
    costs[i].latency *= factor;
    costs[i].miss_latency *= factor;
    for (double& cycles : costs[i].demand) cycles *= factor;
  }
  const BlockTime block = block_time(gpu, launch, occupancy, costs, resources.registers,
                                     static_cast<double>(launch.blocks_executed));
  const double busy = busy_cycles(gpu, block.demand);

  const auto wave = [&](double blocks) {
    const double exponent = 1 + (gpu.block_overlap - 1) * std::pow(blocks / 2, gpu.block_overlap_growth);
    return blocks > 0 ? side_by_side(block.alone, busy, blocks * busy, exponent) : 0;
  };
  const double waves = std::floor(occupancy.waves()) * wave(occupancy.resident) +
                       wave(std::fmod(occupancy.queue, occupancy.resident));
  time.cycles = overlapped(waves, occupancy.queue * gpu.block_start_cycles, gpu.block_overlap);
  // No other block can help one that has more than its share of the work.
  if (launch.all_blocks > 0 && !launch.draws_work) {
    const double as_many_as_heaviest =
        static_cast<double>(launch.all_blocks) / static_cast<double>(launch.heaviest_block);
    time.cycles =
        std::max(time.cycles,
                 block_time(gpu, launch, occupancy, costs, resources.registers, as_many_as_heaviest).alone);
  }
  time.busy.add(block.demand, occupancy.queue);
  time.dram_bytes = block.demand.of(Unit::dram) * occupancy.blocks / occupancy.multiprocessors *
                    gpu.bytes_per_cycle(gpu.dram_gigabytes_per_second);

  // The units that multiprocessors share would be no faster for having more of them at work.
  const double spread = occupancy.blocks / gpu.multiprocessors / occupancy.queue;
  const double shared_units = std::max(time.busy.of(Unit::dram), time.busy.of(Unit::atomics));
  time.saturated_cycles = std::max(busy * occupancy.queue * spread, shared_units);
  return time;
}

}  // namespace warpgrade::model
