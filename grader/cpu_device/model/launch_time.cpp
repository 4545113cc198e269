#include "cpu_device/model/launch_time.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/memory_cost.hpp"

namespace warpgrade::model {
namespace {

using cpu_device::InstructionProfile;

// Units work side by side, but never perfectly: the result is a little above the largest demand.
double busy_cycles(const Gpu& gpu, Demand demand) {
  // Arithmetic is issued first, so those two don't add up.
  for (const Unit unit : {Unit::fp32, Unit::integer, Unit::fp64}) {
    demand.of(Unit::issue) = std::max(demand.of(Unit::issue), demand.of(unit));
    demand.of(unit) = 0;
  }
  demand.of(Unit::issue) /= gpu.sustained_share;
  double sum = 0;
  for (const double cycles : demand) sum += std::pow(cycles, gpu.unit_overlap);
  return std::pow(sum, 1 / gpu.unit_overlap);
}

// The time of several workers that keep the units busy for `all`, if one of them takes `alone`, busy for
// `own`. It runs smoothly from `alone`, while they mostly wait, to `all`, once their waits are hidden.
double side_by_side(const Gpu& gpu, double alone, double own, double all) {
  const auto raised = [&](double cycles) { return std::pow(cycles, gpu.warp_overlap); };
  return std::pow(raised(alone) + raised(all) - raised(std::min({own, alone, all})), 1 / gpu.warp_overlap);
}

// Follows one warp through the program, with every latency multiplied by the instruction's count. Within a
// stretch ptxas moves each instruction up as far as its inputs allow; it moves none out of a loop or past a
// barrier.
class WarpClock {
 public:
  void issue(const InstructionProfile& instruction, double issue_cycles, double latency) {
    double start = stretch_start_;
    for (const std::uint32_t input : instruction.inputs) start = std::max(start, ready_[input]);
    ready_.push_back(start + latency);
    last_start_ = std::max(last_start_, start);
    issue_cycles_ += issue_cycles;
  }

  // Returns the length of the stretch.
  double end_stretch(double extra_cycles) {
    const double waiting = last_start_ - stretch_start_;
    const double length = std::hypot(waiting, issue_cycles_) + extra_cycles;
    last_start_ = stretch_start_ += length;
    issue_cycles_ = 0;
    return length;
  }

 private:
  std::vector<double> ready_;
  double stretch_start_ = 0;
  double last_start_ = 0;
  double issue_cycles_ = 0;
};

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

// Of one of that many `blocks`, among which the counts are shared.
// The warps of a block hide each other's waits, but only within a phase: at a barrier all of them meet.
BlockTime block_time(const Gpu& gpu, const cpu_device::LaunchProfile& launch, const Occupancy& occupancy,
                     const std::vector<Cost>& costs, double blocks) {
  BlockTime block;
  WarpClock clock;
  Demand phase;
  double phase_cycles = 0;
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
    phase.add(costs[i].demand, per_block);
    clock.issue(instruction, per_warp * issue_cycles(gpu, costs[i].demand), per_warp * costs[i].latency);
    if (barrier || last || instruction.ends_stretch)
      phase_cycles += clock.end_stretch(per_warp * (barrier ? gpu.barrier_cycles : costs[i].latency));
    if (!barrier && !last) continue;

    const double all = busy_cycles(gpu, phase);
    const double own = std::max(all, issue_cycles(gpu, phase)) / occupancy.warps_per_block;
    block.alone += side_by_side(gpu, phase_cycles, own, all);
    block.demand.add(phase);
    phase = {};
    phase_cycles = 0;
  }
  return block;
}

std::vector<Cost> costs_of(const Gpu& gpu, const cpu_device::LaunchProfile& launch,
                           const Occupancy& occupancy, const toolchain::KernelResources& resources) {
  // Only the first of repeated launches finds L2 cold.
  const MemoryCosts memory(gpu, launch, occupancy,
                           1 / static_cast<double>(std::max<std::uint64_t>(launch.launches, 1)));
  std::vector<Cost> costs;
  for (const InstructionProfile& instruction : launch.instructions) {
    const cpu_device::Space space = instruction.traffic.space;
    if (space == cpu_device::Space::local && resources.stack_bytes == 0) {
      costs.emplace_back();  // ptxas has kept the array in registers after all.
    } else {
      costs.push_back(space == cpu_device::Space::none ? instruction_cost(gpu, launch, instruction)
                                                       : memory.of(instruction));
    }
  }

  // Spills are not in the PTX. Registers are scarcest in the busiest loop, so half of them are put there.
  const auto busiest = std::ranges::max_element(launch.instructions, {}, &InstructionProfile::warps);
  if (busiest != launch.instructions.end())
    costs[busiest - launch.instructions.begin()].demand.add(memory.of_spill().demand,
                                                            resources.spill_bytes / 4.0 / 2);
  return costs;
}

}  // namespace

LaunchTime launch_time(const Gpu& gpu, const cpu_device::LaunchProfile& launch,
                       const toolchain::KernelResources& resources, const Weight& weight) {
  LaunchTime time{.occupancy = occupancy_of(gpu, launch, resources.registers)};
  const Occupancy& occupancy = time.occupancy;
  std::vector<Cost> costs = costs_of(gpu, launch, occupancy, resources);
  for (std::size_t i = 0; weight && i < costs.size(); ++i) {
    const double factor = weight(launch.instructions[i]);
    costs[i].latency *= factor;
    for (double& cycles : costs[i].demand) cycles *= factor;
  }
  const BlockTime block =
      block_time(gpu, launch, occupancy, costs, static_cast<double>(launch.blocks_executed));
  const double busy = busy_cycles(gpu, block.demand);

  const auto wave = [&](double blocks) {
    return blocks > 0 ? side_by_side(gpu, block.alone, busy, blocks * busy) : 0;
  };
  const double waves = std::floor(occupancy.waves()) * wave(occupancy.resident) +
                       wave(std::fmod(occupancy.queue, occupancy.resident));
  time.cycles = side_by_side(gpu, waves, 0, occupancy.queue * gpu.block_start_cycles);
  // No other block can help one that has more than its share of the work.
  if (launch.all_blocks > 0 && !launch.draws_work) {
    const double as_many_as_heaviest =
        static_cast<double>(launch.all_blocks) / static_cast<double>(launch.heaviest_block);
    time.cycles = std::max(time.cycles, block_time(gpu, launch, occupancy, costs, as_many_as_heaviest).alone);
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
