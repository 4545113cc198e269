#include "cpu_device/model/flaws.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/memory_cost.hpp"

namespace warpgrade::model {
namespace {

using cpu_device::InstructionProfile;
using cpu_device::LaunchProfile;
using cpu_device::Opcode;
using cpu_device::Space;
using cpu_device::Traffic;

void execute_less(InstructionProfile& instruction, double share) {
  const auto scale = [&](std::uint64_t& count) {
    count = static_cast<std::uint64_t>(static_cast<double>(count) * share);
  };
  scale(instruction.warps);
  for (const auto count : Traffic::sums) scale(instruction.traffic.*count);
}

bool is_scattered(const InstructionProfile& it) {
  // The lanes have no say in how a fragment is laid out.
  return it.traffic.space == Space::global && !is_atomic(it) &&
         !it.form.is(Opcode::wmma_load, Opcode::wmma_store) &&
         ratio_of(it.traffic.sectors, fewest_sectors(it.traffic)) >= 1.9;
}

bool has_conflicts(const InstructionProfile& it) {
  return it.traffic.space == Space::shared && !is_atomic(it) &&
         ratio_of(it.traffic.wavefronts, it.traffic.ideal_wavefronts) >= 1.5;
}

constexpr Flaw scattered_access{
    .shown_by = [](const LaunchProfile&, const InstructionProfile& it) { return is_scattered(it); },
    .remove =
        [](InstructionProfile& it) {
          Traffic& traffic = it.traffic;
          traffic.sectors = fewest_sectors(traffic);
          traffic.new_sectors = std::min(traffic.new_sectors, traffic.sectors);
          traffic.cache_lines = traffic.wavefronts = traffic.ideal_wavefronts;
        },
    .describe =
        [](const InstructionProfile& it) {
          return fmt::format("touches {:.0f} sectors per {} where {:.0f} would do",
                             ratio_of(it.traffic.sectors, it.traffic.requests),
                             is_store(it) ? "store" : "load",
                             ratio_of(fewest_sectors(it.traffic), it.traffic.requests));
        },
    .cure =
        "Let neighbouring threads touch neighbouring addresses: swap the roles of threadIdx.x and "
        "threadIdx.y, or make the block 32 wide.",
};

constexpr Flaw bank_conflict{
    .shown_by = [](const LaunchProfile&, const InstructionProfile& it) { return has_conflicts(it); },
    .remove = [](InstructionProfile& it) { it.traffic.wavefronts = it.traffic.ideal_wavefronts; },
    .describe =
        [](const InstructionProfile& it) {
          const long ways = std::lround(ratio_of(it.traffic.wavefronts, it.traffic.ideal_wavefronts));
          return fmt::format("has {} {}-way bank conflict",
                             ways == 8 || ways == 11 || ways == 18 ? "an" : "a", ways);
        },
    .cure =
        "Pad the row of the shared array by one access, or let neighbouring threads touch neighbouring "
        "elements.",
};

constexpr Flaw local_memory{
    .shown_by = [](const LaunchProfile&,
                   const InstructionProfile& it) { return it.traffic.space == Space::local; },
    .remove = [](InstructionProfile& it) { execute_less(it, 0); },
    .describe =
        [](const InstructionProfile&) {
          return std::string("keeps an array in local memory, not in registers");
        },
    .cure =
        "Index it only with constants: give its loops bounds that are known at compile time, and unroll "
        "them.",
    .whole_kernel = true,
};

constexpr Flaw double_precision{
    .shown_by =
        [](const LaunchProfile& launch, const InstructionProfile& it) {
          constexpr cpu_device::Form widening{.opcode = Opcode::cvt,
                                              .types = {cpu_device::f64, cpu_device::f32}};
          const auto widens = [&](const InstructionProfile& other) { return other.form == widening; };
          return it.form.has_type(cpu_device::f64) && std::ranges::any_of(launch.instructions, widens);
        },
    .remove =
        [](InstructionProfile& it) {
          it.form.types = {cpu_device::f32};
          if (it.form.is(Opcode::cvt)) it.form.opcode = Opcode::mov;
        },
    .describe =
        [](const InstructionProfile&) { return std::string("converts floats and computes in double"); },
    .cure = "Use float variables, and constants such as 0.5f.",
    .whole_kernel = true,
};

constexpr Flaw integer_division{
    .shown_by = [](const LaunchProfile&, const InstructionProfile& it) { return is_integer_division(it); },
    .remove = [](InstructionProfile& it) { it.form = {.opcode = Opcode::add}; },
    .describe =
        [](const InstructionProfile&) {
          return std::string("divides integers, which takes tens of instructions");
        },
    .cure = "Take / and % out of the loop, or divide by a constant.",
    .whole_kernel = true,
};

constexpr Flaw many_atomics{
    .shown_by = [](const LaunchProfile&, const InstructionProfile& it) { return is_atomic(it); },
    .remove = [](InstructionProfile& it) { execute_less(it, 1.0 / 32); },
    .describe = [](const InstructionProfile&) { return std::string("waits for its atomics to take turns"); },
    .cure =
        "Combine the values in registers, with shuffles or in shared memory first, and send fewer atomics.",
};

constexpr Flaw idle_lanes{
    .shown_by = [](const LaunchProfile&,
                   const InstructionProfile& it) { return ratio_of(it.threads, it.warps) < 24; },
    .remove = [](InstructionProfile& it) { execute_less(it, ratio_of(it.threads, 32 * it.warps)); },
    .describe =
        [](const InstructionProfile& it) {
          return fmt::format("runs with {:.0f} of a warp's 32 threads", ratio_of(it.threads, it.warps));
        },
    .cure = "Make the block a multiple of 32 threads, and let neighbouring threads take the same branch.",
    .whole_kernel = true,
};

bool lacks_reuse(const LaunchProfile& launch, const InstructionProfile& it, Space space) {
  const cpu_device::Work& work = launch.work;
  // With fewer multiply-adds per loaded byte, the loads take longer than the arithmetic.
  const double enough = work.tensor_multiply_adds > 0 ? 16 : 0.9;
  const std::uint64_t bytes = space == Space::global ? work.global_bytes_loaded : work.shared_bytes_loaded;
  return it.traffic.space == space && !is_store(it) && !is_atomic(it) && !is_scattered(it) &&
         !has_conflicts(it) && work.multiply_adds > 0 && ratio_of(work.multiply_adds, bytes) < enough;
}

constexpr Flaw global_reloads{
    .shown_by =
        [](const LaunchProfile& launch, const InstructionProfile& it) {
          const bool rereads = launch.work.global_bytes_loaded > 8 * launch.work.global_bytes_stored;
          return rereads && launch.work.multiply_adds_from_shared == 0 &&
                 lacks_reuse(launch, it, Space::global);
        },
    .remove = [](InstructionProfile& it) { execute_less(it, 0.5); },
    .describe =
        [](const InstructionProfile&) {
          return std::string("loads from global memory for nearly every multiply-add");
        },
    .cure = "Use each value more often: stage tiles in shared memory, or give each thread several results.",
    .whole_kernel = true,
};

constexpr Flaw shared_reloads{
    .shown_by = [](const LaunchProfile& launch,
                   const InstructionProfile& it) { return lacks_reuse(launch, it, Space::shared); },
    .remove = [](InstructionProfile& it) { execute_less(it, 0.5); },
    .describe =
        [](const InstructionProfile&) {
          return std::string("does few multiply-adds with each value that it reads from shared memory");
        },
    .cure =
        "Give each thread a larger tile of results, in registers, so that one read serves several of them.",
    .whole_kernel = true,
};

}  // namespace

std::span<const Flaw> known_flaws() {
  static constexpr Flaw flaws[] = {scattered_access, bank_conflict,    local_memory,
                                   double_precision, integer_division, many_atomics,
                                   idle_lanes,       global_reloads,   shared_reloads};
  return flaws;
}

}  // namespace warpgrade::model
