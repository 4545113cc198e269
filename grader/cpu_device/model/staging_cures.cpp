// Cures for the time in which a kernel waits for global memory.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cpu_device/model/cures.hpp"
#include "cpu_device/model/instruction_cost.hpp"

namespace warpgrade::model {
namespace {

// The copies from global into shared memory that the busiest loop makes for each tile.
struct Staging {
  Group loads;
  std::uint64_t tiles = 0;  // Summed over the warps, like any count.
  std::size_t first = 0;    // The instructions that do it, with their addresses and guards.
  std::size_t end = 0;
  double words = 0;  // For one thread and one tile.
  bool is_async = false;
  std::string names;
};

bool reaches_shared_store(const LaunchProfile& launch, std::size_t load) {
  std::set<std::uint32_t> carriers{static_cast<std::uint32_t>(load)};
  for (std::size_t at = load + 1; at < launch.instructions.size(); ++at) {
    const InstructionProfile& it = launch.instructions[at];
    if (is_block_barrier(it)) return false;
    if (std::ranges::none_of(it.inputs, [&](std::uint32_t input) { return carriers.contains(input); }))
      continue;
    if (is_store(it) && it.traffic.space == Space::shared && 2 * it.warps > launch.instructions[load].warps)
      return true;
    carriers.insert(at);
  }
  return false;
}

Staging staging_of(const LaunchProfile& launch) {
  Staging staging;
  const Group barriers = group_of(launch, is_block_barrier);
  if (barriers.empty()) return staging;
  staging.tiles = launch.instructions[barriers[0]].warps;
  std::set<std::string> names;
  for (const std::size_t index :
       group_of(launch, [](const auto& it) { return is_load(it, Space::global); })) {
    const InstructionProfile& load = launch.instructions[index];
    const bool is_async = load.traffic.batches_in_flight > 0;
    if (2 * load.warps < staging.tiles || !(is_async || reaches_shared_store(launch, index))) continue;
    staging.loads.push_back(index);
    staging.is_async |= is_async;
    staging.words += ratio_of(load.warps * load.traffic.example.bytes, 4 * staging.tiles);
    names.insert(array_name(launch, load));
  }
  if (staging.loads.empty()) return staging;
  staging.names = fmt::format("{}", fmt::join(names, " and "));
  std::tie(staging.first, staging.end) =
      std::pair(std::ranges::min(staging.loads), std::ranges::max(staging.loads));
  const auto belongs = [&](std::size_t index) {
    return 2 * launch.instructions[index].warps >= staging.tiles &&
           !is_block_barrier(launch.instructions[index]) &&
           !is_load(launch.instructions[index], Space::shared);
  };
  while (staging.first > 0 && belongs(staging.first - 1)) --staging.first;
  while (staging.end < launch.instructions.size() && belongs(staging.end)) ++staging.end;
  return staging;
}

void wait_less(LaunchProfile& launch, const Group& loads, double share) {
  for (const std::size_t index : loads) {
    Traffic& traffic = launch.instructions[index].traffic;
    traffic.waiting_requests = scaled(traffic.waiting_requests, share);
  }
}

// One instruction in `factor` is left, and it moves that much more.
void widen_copies(LaunchProfile& launch, const Staging& staging, std::uint64_t factor) {
  for (std::size_t index = staging.first; index < staging.end; ++index) {
    InstructionProfile& it = launch.instructions[index];
    Traffic& traffic = it.traffic;
    const std::uint64_t warps = std::max(it.warps / factor, std::min(it.warps, staging.tiles));
    const bool is_unrolled = warps * factor > it.warps;
    traffic.waiting_requests = scaled(traffic.waiting_requests, ratio_of(warps, it.warps));
    traffic.requests /= factor;
    it.warps = warps;
    if (is_unrolled && traffic.space == Space::none && index % factor != 0) it.form = {.opcode = Opcode::mov};
  }
}

void add_wide_copies(const LaunchProfile& launch, const Staging& staging, Cures& cures) {
  constexpr std::uint32_t widest = 16;
  const InstructionProfile& load = launch.instructions[staging.loads[0]];
  const std::uint32_t bytes = load.traffic.example.bytes;
  std::set<std::uint32_t> arrays;
  for (const std::size_t index : staging.loads) arrays.insert(launch.instructions[index].traffic.buffer);
  const std::uint32_t for_each_array = std::lround(4 * staging.words / static_cast<double>(arrays.size()));
  const std::uint32_t wide = std::bit_floor(std::min(widest, for_each_array));
  if (bytes == 0 || wide < 2 * bytes || step_in_x(load) != bytes) return;
  constexpr double share_of_gain = 0.5;  // The what-if leaves out the narrow copy for odd sizes.
  const char* type = wide == widest ? "float4" : wide == 8 ? "float2" : "float";
  cures.push_back({"narrow copies", load.where,
                   fmt::format("copies {} into shared memory {} bytes at a time", staging.names, bytes),
                   fmt::format("Copy {0} bytes at once, through {1}. The address must be a multiple of {0}, "
                               "so keep the narrow copy for sizes that do not allow it.",
                               wide, type),
                   [=](Variant& it) {
                     widen_copies(it.launch, staging, wide / bytes);
                     it.resources.spill_bytes /= static_cast<int>(wide / bytes);  // Fewer addresses are kept.
                   },
                   share_of_gain});
}

void add_unrolled_copies(const LaunchProfile& launch, const Staging& staging, Cures& cures) {
  // The loads of one stretch start together.
  double waits = 0;
  std::uint64_t in_stretch = 0;
  for (std::size_t index = staging.first; index < staging.end; ++index) {
    const InstructionProfile& it = launch.instructions[index];
    if (std::ranges::count(staging.loads, index) > 0) in_stretch = std::max(in_stretch, it.warps);
    if (it.ends_stretch || index + 1 == staging.end)
      waits += ratio_of(std::exchange(in_stretch, 0), staging.tiles);
  }
  constexpr double fewest_waits = 1.5;  // It is rounded to two, and one is needed.
  if (staging.is_async || waits < fewest_waits) return;
  cures.push_back({"waits for copies", launch.instructions[staging.loads[0]].where,
                   fmt::format("waits {:.0f} times for each tile of {}", waits, staging.names),
                   "Let all of a tile's loads start together: count the copying loop from 0 to a constant, "
                   "add the thread's index inside it, and put #pragma unroll before it.",
                   [=](Variant& it) { wait_less(it.launch, staging.loads, 1 / waits); }});
}

void add_pipelining(const Variant& kernel, const Staging& staging, const Occupancy& occupancy, Cures& cures) {
  const LaunchProfile& launch = kernel.launch;
  // The what-if hides every wait, which a real pipeline does not.
  constexpr double share_of_gain = 0.75;
  constexpr int buffers = 3;
  const auto waits_at_once = [&](const InstructionProfile& it) {
    return std::ranges::count(it.inputs, std::ranges::max(staging.loads)) > 0;
  };
  constexpr double tiles_to_fill_pipeline = 4;
  const double least_tiles =
      tiles_to_fill_pipeline * occupancy.warps_per_block * static_cast<double>(launch.blocks_executed);
  if (static_cast<double>(staging.tiles) < least_tiles ||
      std::ranges::none_of(launch.instructions, waits_at_once))
    return;
  Cure cure{.flaw = "waits for copies",
            .where = launch.instructions[staging.loads[0]].where,
            .observation =
                fmt::format("waits for each tile of {}, with {:.0f} warps on a multiprocessor because of {}",
                            staging.names, occupancy.resident * occupancy.warps_per_block, occupancy.limit),
            .share_of_gain = share_of_gain};
  if (!staging.is_async && launch.work.tensor_multiply_adds == 0) {
    cure.remedy =
        "Overlap the loads with the arithmetic: load the next tile into registers before you compute on this "
        "one, and store it to shared memory afterwards.";
    const int wanted = kernel.resources.registers + static_cast<int>(staging.words);
    int limit = wanted;
    while (occupancy_of(kernel.gpu, launch, limit).resident < occupancy.resident) --limit;
    if (limit < wanted)
      cure.remedy += fmt::format(" Use __launch_bounds__({:.0f}, {:.0f}), so that as many blocks still fit.",
                                 32 * occupancy.warps_per_block, occupancy.resident);
    cure.apply = [=](Variant& it) {
      wait_less(it.launch, staging.loads, 0);
      limit_registers(it, wanted, limit);
    };
  } else {
    cure.remedy =
        "Overlap the loads with the arithmetic: keep three tiles in shared memory, and fill the next two "
        "with cp.async while you compute on the first.";
    cure.apply = [=](Variant& it) {
      it.launch.shared_bytes *= buffers;
      for (const std::size_t index : staging.loads) {
        Traffic& traffic = it.launch.instructions[index].traffic;
        traffic.batches_in_flight = buffers - 1;
        for (InstructionProfile& user : it.launch.instructions) std::erase(user.inputs, index);
      }
    };
  }
  cures.push_back(std::move(cure));
}

void add_swizzle(const LaunchProfile& launch, const Staging& staging, Cures& cures) {
  constexpr double least_parts = 1.2;  // With fewer, too few lines are split to matter.
  const auto is_split = [&](std::size_t index) {
    return parts_of_copy(launch.instructions[index], line_bytes) > least_parts;
  };
  const auto split = std::ranges::find_if(staging.loads, is_split);
  if (split == staging.loads.end()) return;
  const bool uses_wmma =
      !group_of(launch, [](const auto& it) { return it.form.is(Opcode::wmma_mma); }).empty();
  if (launch.work.tensor_multiply_adds == 0) return;
  cures.push_back(
      {"split copies", launch.instructions[*split].where,
       fmt::format("copies {} into padded rows, so each cp.async asks L2 for more than it needs",
                   staging.names),
       fmt::format("{}Take the padding out, and avoid bank conflicts by permuting the 16-byte pieces of each "
                   "row: piece p of row r goes to p ^ (r % 8), in rows of 128 bytes.",
                   uses_wmma ? "Use ldmatrix and mma.sync in place of wmma. " : ""),
       [=](Variant& it) {
         for (const std::size_t index : staging.loads) {
           Traffic& traffic = it.launch.instructions[index].traffic;
           traffic.wavefronts = traffic.ideal_wavefronts;
           for (std::uint32_t lane = 0; lane < warp_size; ++lane)
             traffic.example.offsets[lane] = lane * traffic.example.bytes;
         }
       }});
}

// A loop that has one or two loads under way at a time.
void add_loads_in_flight(const LaunchProfile& launch, const Occupancy& occupancy, Cures& cures) {
  constexpr double unrolled = 4;
  Group loads = group_of(launch, [](const auto& it) {
    return is_load(it, Space::global) && 2 * it.traffic.waiting_requests > it.warps;
  });
  if (loads.empty()) return;
  const InstructionProfile& load = launch.instructions[loads[0]];
  std::erase_if(loads, [&](std::size_t index) { return launch.instructions[index].warps != load.warps; });
  if (loads.size() > 2 || ratio_of(load.warps, load.traffic.warps_involved) < 2 * unrolled) return;
  cures.push_back({"waits for loads", load.where,
                   fmt::format("waits for {} in each turn of its loop, with {:.0f} warps on a multiprocessor",
                               array_name(launch, load), occupancy.resident * occupancy.warps_per_block),
                   "Keep more loads in flight: load the values of four turns first, and then use them.",
                   [=](Variant& it) { wait_less(it.launch, loads, 1 / unrolled); }});
}

}  // namespace

void add_staging_cures(const Variant& kernel, const Occupancy& occupancy, Cures& cures) {
  const LaunchProfile& launch = kernel.launch;
  const Staging staging = staging_of(launch);
  if (staging.loads.empty()) return add_loads_in_flight(launch, occupancy, cures);
  add_wide_copies(launch, staging, cures);
  add_unrolled_copies(launch, staging, cures);
  add_pipelining(kernel, staging, occupancy, cures);
  add_swizzle(launch, staging, cures);
}

}  // namespace warpgrade::model
