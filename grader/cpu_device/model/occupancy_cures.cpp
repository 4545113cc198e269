// Cures for multiprocessors that have too few warps, or none.
#include <fmt/format.h>

#include <cmath>

#include "cpu_device/hardware/occupancy.hpp"
#include "cpu_device/model/cures.hpp"

namespace warpgrade::model {
namespace {

// That many times the blocks share the same work. Smaller tiles load more for it.
void split_blocks(LaunchProfile& launch, std::uint32_t parts, double more_loads) {
  launch.grid[2] *= parts;
  launch.blocks_executed *= parts;
  launch.heaviest_block = std::max<std::uint64_t>(launch.heaviest_block / parts, 1);
  for (InstructionProfile& it : launch.instructions) {
    it.traffic.warps_involved *= parts;
    if (it.traffic.space != Space::none) execute_less(it, more_loads);
  }
}

void add_more_blocks(const Variant& kernel, const Occupancy& occupancy, const SourceLocation& where,
                     Cures& cures) {
  constexpr double most_parts = 64;              // Work seldom splits further.
  constexpr double loads_of_halved_tiles = 1.4;  // The root of 2, as loads go with the side of a tile.
  constexpr double least_fill = 0.85;            // Above it, smaller tiles would cost what they gain.
  const double multiprocessors = kernel.gpu.multiprocessors;
  const double more_loads =
      kernel.launch.shared_bytes > 0 && kernel.launch.work.multiply_adds > 0 ? loads_of_halved_tiles : 1;
  const double fill = occupancy.blocks / multiprocessors / occupancy.queue;
  if (occupancy.underfilled) {
    const double wanted =
        multiprocessors * (more_loads > 1 ? 1 : kernel.gpu.max_warps / occupancy.warps_per_block / 2);
    const auto parts = static_cast<std::uint32_t>(std::clamp(wanted / occupancy.blocks, 2.0, most_parts));
    cures.push_back(
        {"grid", where,
         fmt::format("runs in a grid of only {:.0f} warps, too few to keep {:.0f} multiprocessors busy",
                     occupancy.blocks * occupancy.warps_per_block, multiprocessors),
         kernel.launch.launches > 1
             ? "Give the launch more blocks: do the work of several launches in one, if they do not depend "
               "on each other."
             : "Split the work into more blocks, with less for each thread or block to do.",
         [=](Variant& it) { split_blocks(it.launch, parts, more_loads); }});
  } else if (fill < least_fill) {
    cures.push_back(
        {"grid", where,
         fmt::format(
             "runs in {:.0f} blocks, so the last wave leaves {:.0f} of the {:.0f} multiprocessors idle",
             occupancy.blocks, occupancy.queue * multiprocessors - occupancy.blocks, multiprocessors),
         "Use smaller tiles, so that there are more blocks and the last wave matters less.",
         [=](Variant& it) { split_blocks(it.launch, 2, more_loads); }});
  }
}

// The most of a resource with which one more block is resident, or zero.
template <class Amount, class Set>
Amount most_for_another_block(Variant kernel, Amount amount, Amount least, Amount step, double resident,
                              Set set) {
  for (amount = amount / step * step; amount >= least && amount >= step; amount -= step) {
    set(kernel, amount);
    if (occupancy_of(kernel.gpu, kernel.launch, kernel.resources.registers).resident > resident)
      return amount;
  }
  return 0;
}

void add_more_resident_blocks(const Variant& kernel, const Occupancy& occupancy, const SourceLocation& where,
                              Cures& cures) {
  // The compiler can give up about a quarter of the registers before it spills much.
  constexpr double least_register_share = 0.75;
  const std::string observation =
      fmt::format("runs with {:.0f} of {:.0f} warps on a multiprocessor, because of {}",
                  occupancy.resident * occupancy.warps_per_block, kernel.gpu.max_warps, occupancy.limit);
  const int registers = kernel.resources.registers;
  const auto cap_registers = [=](Variant& it, int cap) { limit_registers(it, registers, cap); };
  const int cap =
      most_for_another_block(kernel, registers, static_cast<int>(least_register_share * registers), 8,
                             occupancy.resident, cap_registers);
  if (cap != 0 && kernel.resources.spill_bytes == 0) {
    cures.push_back(
        {"occupancy", where, observation,
         fmt::format("Limit the kernel to {} of its {} registers, with __launch_bounds__({:.0f}, {:.0f}).",
                     cap, registers, 32 * occupancy.warps_per_block, occupancy.resident + 1),
         [=](Variant& it) { cap_registers(it, cap); }});
  }
  const auto cap_shared = [](Variant& it, std::uint32_t bytes) { it.launch.shared_bytes = bytes; };
  const std::uint32_t shared = kernel.launch.shared_bytes;
  if (const auto bytes =
          most_for_another_block(kernel, shared, shared / 2, 1024U, occupancy.resident, cap_shared)) {
    constexpr double share_of_gain = 0.4;  // Shallower tiles have costs of their own.
    cures.push_back({"occupancy", where, observation,
                     fmt::format("Use at most {} KiB of shared memory, so that {:.0f} blocks fit.",
                                 bytes / 1024, occupancy.resident + 1),
                     [=](Variant& it) { cap_shared(it, bytes); }, share_of_gain});
  }
  if (occupancy.resident == kernel.gpu.max_blocks &&
      occupancy.resident * occupancy.warps_per_block < kernel.gpu.max_warps) {
    cures.push_back({"occupancy", where, observation, "Use larger blocks, of 128 or 256 threads.",
                     [](Variant& it) { it.gpu.max_blocks = it.gpu.max_warps; }});
  }
}

}  // namespace

void add_occupancy_cures(const Variant& kernel, const Occupancy& occupancy, Cures& cures) {
  const Group all = group_of(kernel.launch, [](const auto& it) { return it.where.line != 0; });
  if (all.empty()) return;
  const SourceLocation& where = kernel.launch.instructions[all[0]].where;
  add_more_blocks(kernel, occupancy, where, cures);
  if (!occupancy.underfilled) add_more_resident_blocks(kernel, occupancy, where, cures);
  if (kernel.resources.spill_bytes == 0) return;
  // With the registers that it lacks, fewer blocks may fit.
  cures.push_back(
      {"spills", where,
       fmt::format("is in a kernel that spills {} bytes of registers", kernel.resources.spill_bytes),
       "Loosen __launch_bounds__, or keep fewer values in each thread.", [](Variant& it) {
         constexpr int most_registers = 255;
         constexpr int most_added = 48;
         const int lacking = std::min(std::exchange(it.resources.spill_bytes, 0) / 4, most_added);
         it.resources.registers = std::min(it.resources.registers + lacking, most_registers);
       }});
}

}  // namespace warpgrade::model
