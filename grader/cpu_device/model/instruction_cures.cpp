// Cures that do away with instructions.
#include <fmt/format.h>

#include <algorithm>

#include "cpu_device/model/cures.hpp"
#include "cpu_device/model/instruction_cost.hpp"

namespace warpgrade::model {
namespace {

// A way in which single instructions waste time. One change cures it on all lines.
struct Waste {
  bool (*shown_by)(const LaunchProfile&, const InstructionProfile&);
  void (*remove)(InstructionProfile&);
  const char* observation;  // {0} is the array's name, and {1} the threads in a warp.
  const char* remedy;
  bool is_rewrite = false;
};

constexpr Waste local_memory{
    [](const LaunchProfile&, const InstructionProfile& it) { return it.traffic.space == Space::local; },
    [](InstructionProfile& it) { execute_less(it, 0); }, "keeps an array in local memory, not in registers",
    "Index it only with constants: give its loops bounds that are known at compile time, and unroll them."};

constexpr Waste double_precision{
    [](const LaunchProfile& launch, const InstructionProfile& it) {
      constexpr cpu_device::Form widening{.opcode = Opcode::cvt, .types = {cpu_device::f64, cpu_device::f32}};
      const auto widens = [&](const InstructionProfile& other) { return other.form == widening; };
      return it.form.has_type(cpu_device::f64) && std::ranges::any_of(launch.instructions, widens);
    },
    [](InstructionProfile& it) {
      it.form.types = {cpu_device::f32};
      if (it.form.is(Opcode::cvt)) it.form.opcode = Opcode::mov;
    },
    "converts floats and computes in double", "Use float variables, and constants such as 0.5f."};

constexpr Waste integer_division{
    [](const LaunchProfile&, const InstructionProfile& it) { return is_integer_division(it); },
    [](InstructionProfile& it) { it.form = {.opcode = Opcode::add}; },
    "divides integers, which takes tens of instructions",
    "Take / and % out of the loop, or divide by a constant."};

constexpr Waste many_atomics{
    [](const LaunchProfile&, const InstructionProfile& it) {
      return is_atomic(it) && it.traffic.space == Space::global;
    },
    [](InstructionProfile& it) { execute_less(it, 1.0 / 32); }, "waits for its atomics on {0} to take turns",
    "Combine the values in registers, with shuffles or in shared memory first, and send fewer atomics."};

// Three quarters of a warp. The edges of the data alone rarely leave fewer.
constexpr double least_busy_lanes = 24;

constexpr Waste idle_lanes{
    [](const LaunchProfile&, const InstructionProfile& it) {
      return ratio_of(it.threads, it.warps) < least_busy_lanes;
    },
    [](InstructionProfile& it) {
      // The threads' accesses remain.
      const Traffic before = it.traffic;
      execute_less(it, ratio_of(it.threads, 32 * it.warps));
      it.traffic.new_sectors = before.new_sectors;
      it.traffic.atomic_turns = before.atomic_turns;
    },
    "runs with {1:.0f} of a warp's 32 threads",
    "Make the block a multiple of 32 threads, and let neighbouring threads take the same branch."};

constexpr Waste stores_in_loop{
    [](const LaunchProfile& launch, const InstructionProfile& it) {
      // A kernel with a few passes over its output stays below it.
      constexpr double least_rewrites = 16;
      const double stored = ratio_of(launch.blocks_launched, launch.blocks_executed * launch.launches) *
                            static_cast<double>(it.traffic.distinct_bytes);
      return is_store(it) && it.traffic.space == Space::global &&
             stored > least_rewrites * static_cast<double>(it.traffic.buffer_bytes);
    },
    [](InstructionProfile& it) { execute_less(it, 0); }, "stores each element of {0} over and over",
    "Keep the sum in a local variable, and store it once, after the loop."};

bool lacks_reuse(const LaunchProfile& launch, Space space) {
  const cpu_device::Work& work = launch.work;
  // With fewer multiply-adds per loaded byte, the loads take longer than the arithmetic.
  const double enough = work.tensor_multiply_adds > 0 ? 9 : 0.9;
  const std::uint64_t bytes = space == Space::global ? work.global_bytes_loaded : work.shared_bytes_loaded;
  return work.multiply_adds > 0 && ratio_of(work.multiply_adds, bytes) < enough;
}

constexpr Waste global_reloads{
    [](const LaunchProfile& launch, const InstructionProfile& it) {
      // An elementwise kernel loads a few values for each that it stores, and has nothing to reuse.
      constexpr std::uint64_t most_loads_per_store = 8;
      const bool rereads =
          launch.work.global_bytes_loaded > most_loads_per_store * launch.work.global_bytes_stored;
      return rereads && launch.work.multiply_adds_from_shared == 0 && is_load(it, Space::global) &&
             lacks_reuse(launch, Space::global);
    },
    [](InstructionProfile& it) { execute_less(it, 0.5); },
    "loads {0} from global memory for nearly every multiply-add",
    "Use each value more often: stage tiles in shared memory, or give each thread several results.", true};

constexpr Waste shared_reloads{[](const LaunchProfile& launch, const InstructionProfile& it) {
                                 return launch.work.multiply_adds_from_shared > 0 &&
                                        lacks_reuse(launch, Space::shared) && is_load(it, Space::shared);
                               },
                               [](InstructionProfile& it) { execute_less(it, 0.5); },
                               "does few multiply-adds with each value that it reads from {0}",
                               "Give each thread a larger tile of results, in registers, so that one read "
                               "serves several of them. Let the block's tile "
                               "grow with it. The fastest kernels have about 8 x 8 results for each thread, "
                               "or 64 x 64 for each warp on tensor cores.",
                               true};

}  // namespace

void add_instruction_cures(const Variant& kernel, Cures& cures) {
  const LaunchProfile& launch = kernel.launch;
  for (const Waste& waste : {local_memory, double_precision, integer_division, many_atomics, idle_lanes,
                             stores_in_loop, global_reloads, shared_reloads}) {
    const Group group =
        group_of(launch, [&](const InstructionProfile& it) { return waste.shown_by(launch, it); });
    if (group.empty()) continue;
    const InstructionProfile& worst = launch.instructions[group[0]];
    cures.push_back({waste.observation, worst.where,
                     fmt::format(fmt::runtime(waste.observation), array_name(launch, worst),
                                 ratio_of(worst.threads, worst.warps)),
                     waste.remedy,
                     [=](Variant& it) {
                       for (const std::size_t index : group) waste.remove(it.launch.instructions[index]);
                     },
                     1, waste.is_rewrite});
  }
}

}  // namespace warpgrade::model
