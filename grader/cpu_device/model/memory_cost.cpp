#include "cpu_device/model/memory_cost.hpp"

#include <algorithm>
#include <cmath>

#include "cpu_device/model/instruction_cost.hpp"

namespace warpgrade::model {
namespace {

constexpr double bytes_per_l2_slice_turn = 512;  // Atomics this far apart no longer queue for one slice.
constexpr double float_atomic_round_cycles = 4;  // Cycles of one round of the compare-and-swap loop.

double per_execution(const InstructionProfile& instruction, std::uint64_t total) {
  return static_cast<double>(total) / static_cast<double>(std::max<std::uint64_t>(instruction.warps, 1));
}

bool is_float_atomic(const InstructionProfile& instruction) {
  return is_atomic(instruction) && instruction.form.type().is_float();
}

}  // namespace

MemoryCosts::MemoryCosts(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                         const L2Contents& in_l2)
    : gpu_(gpu),
      multiprocessors_(occupancy.multiprocessors),
      buffers_(reuse_of_buffers(gpu, launch, occupancy, in_l2)) {
  const double l1_bytes = gpu.shared_bytes - occupancy.resident * launch.shared_bytes;
  const double local_bytes = occupancy.resident * occupancy.warps_per_block * 32 * launch.local_bytes;
  local_miss_share_ = local_bytes > 0 ? std::clamp(1 - l1_bytes / local_bytes, 0.0, 1.0) : 0;
}

Cost MemoryCosts::of(const InstructionProfile& instruction) const {
  const Traffic& traffic = instruction.traffic;
  Cost cost;
  if (traffic.space == Space::param || traffic.space == Space::constant) {
    // An operand of the next instruction, unless the lanes ask for different words.
    const double words = per_execution(instruction, traffic.wavefronts);
    if (words > 1) cost.demand.of(Unit::special) = words;
    return cost;
  }

  const double requests = per_execution(instruction, traffic.requests);
  const double passes = std::max(per_execution(instruction, traffic.wavefronts),
                                 per_execution(instruction, traffic.cache_lines) / gpu_.l1_lines_per_cycle);
  cost.demand.of(Unit::issue) = requests / gpu_.schedulers;
  cost.demand.of(Unit::l1) = passes;
  cost.latency = gpu_.l1_latency + passes;

  if (traffic.space == Space::shared) add_shared(cost, instruction);
  if (traffic.space == Space::local)
    add_local(cost, per_execution(instruction, traffic.sectors), is_store(instruction));
  if (traffic.space == Space::global) add_global(cost, instruction);
  if (is_store(instruction)) cost.latency = passes;
  return cost;
}

Cost MemoryCosts::of_spill() const {
  Cost cost;
  cost.demand.of(Unit::issue) = 1 / gpu_.schedulers;
  cost.demand.of(Unit::l1) = 1;
  add_local(cost, 2, true);
  return cost;
}

void MemoryCosts::add_shared(Cost& cost, const InstructionProfile& instruction) const {
  if (!is_float_atomic(instruction)) return;
  // Shared memory has no float atomics. Lanes retry in a loop, and one of those that collide wins each round.
  const double rounds = std::sqrt(cost.demand.of(Unit::l1));
  cost.demand.of(Unit::l1) *= float_atomic_round_cycles * rounds;
  cost.latency *= 2 * rounds;
}

void MemoryCosts::add_local(Cost& cost, double sectors, bool store) const {
  // L1 passes every store on to L2.
  cost.demand.of(Unit::l2) = store ? write_cycles(sectors) : read_cycles(sectors * local_miss_share_);
  cost.latency += local_miss_share_ * (gpu_.l2_latency - gpu_.l1_latency);
}

void MemoryCosts::add_global(Cost& cost, const InstructionProfile& instruction) const {
  const Traffic& traffic = instruction.traffic;
  const BufferReuse& buffer = buffers_.at(traffic.buffer);
  const double sectors = per_execution(instruction, sectors_past_l1(instruction));
  cost.demand.of(Unit::dram) = sectors * sector_bytes * buffer.dram_share * multiprocessors_ /
                               gpu_.bytes_per_cycle(gpu_.dram_gigabytes_per_second);
  if (traffic.on_host)
    cost.demand.of(Unit::dram) =
        sectors * sector_bytes * multiprocessors_ / gpu_.bytes_per_cycle(gpu_.host_link_gigabytes_per_second);

  if (is_atomic(instruction)) {
    const double turns = per_execution(instruction, traffic.atomic_turns);
    const auto span_bytes = buffer.atomic_span_bytes;
    const double slices =
        std::clamp(span_bytes / bytes_per_l2_slice_turn, 1.0, std::max(gpu_.atomic_slices, 1.0));
    const double repeat_cycles =
        is_float_atomic(instruction) ? gpu_.float_atomic_turn_cycles : gpu_.atomic_turn_cycles;
    const double turn_cycles = span_bytes == 0 ? repeat_cycles : gpu_.atomic_turn_cycles;
    cost.demand.of(Unit::l2) = write_cycles(turns);
    cost.demand.of(Unit::atomics) = turns * turn_cycles * multiprocessors_ / slices;
    cost.latency += gpu_.l2_latency;
  } else if (is_store(instruction)) {
    cost.demand.of(Unit::l2) =
        write_cycles(sectors * gpu_.l2_write_sector_cost +
                     per_execution(instruction, traffic.cache_lines) * gpu_.l2_write_line_cost);
  } else {
    const bool cached = !bypasses_l1(instruction);
    const double waiting_share =
        cached ? std::min(1.0, per_execution(instruction, traffic.waiting_requests)) : 1;
    const double miss_latency = std::lerp(gpu_.l2_latency, gpu_.dram_latency, buffer.cold_share);
    const double fetched = sectors * (cached ? buffer.l2_share : 1);
    const double of_sector = 1 + gpu_.split_sector_cost * (parts_of_copy(instruction, sector_bytes) - 1);
    const double of_line = gpu_.split_line_cost * (parts_of_copy(instruction, line_bytes) - 1);
    cost.demand.of(Unit::l2) =
        read_cycles(fetched * gpu_.l2_unmerged_share *
                    (of_sector + of_line * ratio_of(traffic.cache_lines, traffic.sectors)));
    // A cp.async goes straight to shared memory.
    if (traffic.batches_in_flight == 0) cost.demand.of(Unit::l1) += fetched * gpu_.l1_fill_cycles;
    cost.latency += cost.miss_latency = waiting_share * (miss_latency - gpu_.l1_latency);
  }
}

double MemoryCosts::read_cycles(double sectors) const {
  const double equal_part = gpu_.bytes_per_cycle(gpu_.l2_gigabytes_per_second) / multiprocessors_;
  return sectors * sector_bytes / std::min(equal_part, gpu_.l2_port_bytes_per_cycle);
}

double MemoryCosts::write_cycles(double sectors) const {
  return std::max(read_cycles(sectors), sectors * multiprocessors_ / gpu_.l2_write_sectors_per_cycle);
}

}  // namespace warpgrade::model
