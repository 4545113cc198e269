// Cures for bank conflicts, and for loads from shared memory that are narrow or late.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "cpu_device/model/cures.hpp"
#include "cpu_device/model/instruction_cost.hpp"

namespace warpgrade::model {
namespace {

constexpr std::uint32_t word_bytes = 4;
constexpr std::uint32_t widest_load = 16;

bool has_conflicts(const InstructionProfile& it) {
  constexpr double least_ways = 1.5;  // It is rounded to a 2-way conflict.
  return it.traffic.space == Space::shared && !is_atomic(it) &&
         ratio_of(it.traffic.wavefronts, it.traffic.ideal_wavefronts) >= least_ways;
}

std::string conflict_in(const LaunchProfile& launch, const InstructionProfile& it) {
  const long ways = std::lround(ratio_of(it.traffic.wavefronts, it.traffic.ideal_wavefronts));
  return fmt::format("{} {} with {} {}-way bank conflict", is_store(it) ? "writes" : "reads",
                     array_name(launch, it), ways == 8 || ways == 11 || ways == 18 ? "an" : "a", ways);
}

bool touches_same_array(const InstructionProfile& a, const InstructionProfile& b) {
  return a.traffic.space == b.traffic.space && a.traffic.buffer == b.traffic.buffer &&
         a.traffic.example.lanes != 0;
}

struct Rows {
  std::uint32_t bytes = 0;
  std::uint32_t element_bytes = 0;  // Zero if the array's shape is not known.
};

// As declared, or else as far as neighbouring threads lie apart.
Rows rows_of(const LaunchProfile& launch, const InstructionProfile& it) {
  const cpu_device::ProfiledArray* array = array_of(launch, it);
  if (array != nullptr && array->shape.size() >= 2) {
    const double element =
        static_cast<double>(array->bytes) /
        std::accumulate(array->shape.begin(), array->shape.end(), 1.0, std::multiplies<double>());
    const auto bytes = static_cast<std::uint32_t>(element);
    // The shape is read from the text, which the preprocessor may have changed.
    if (bytes == element && std::has_single_bit(bytes))
      return {static_cast<std::uint32_t>(bytes * array->shape.back()), bytes};
  }
  return {static_cast<std::uint32_t>(std::max<std::int64_t>(step_in_x(it), 0))};
}

void add_paddings(const LaunchProfile& launch, const InstructionProfile& worst, Cures& cures) {
  const Rows rows = rows_of(launch, worst);
  if (rows.bytes < 2 * widest_load) return;
  const Group users = group_of(launch, [&](const InstructionProfile& it) {
    return touches_same_array(it, worst) && (rows.element_bytes != 0 || step_in_x(it) == rows.bytes);
  });
  // Rows must stay aligned for fragments, asynchronous copies and vector stores. The compiler would split the
  // loads that it has joined.
  std::uint32_t least = std::max(word_bytes, rows.element_bytes);
  for (const InstructionProfile& it : launch.instructions) {
    const bool uses = touches_same_array(it, worst);
    if (it.traffic.batches_in_flight > 0 || (uses && !it.form.is(Opcode::ld, Opcode::st)))
      least = widest_load;
    if (uses && is_store(it)) least = std::max(least, it.traffic.example.bytes);
  }
  const std::string name = array_name(launch, worst);
  for (std::uint32_t pad = least; pad <= 2 * widest_load; pad *= 2) {
    const std::string amount = rows.element_bytes == 0 ? fmt::format("{} bytes", pad)
                                                       : fmt::format("{} element{}", pad / rows.element_bytes,
                                                                     pad > rows.element_bytes ? "s" : "");
    cures.push_back(
        {"banks " + name, worst.where, conflict_in(launch, worst),
         fmt::format("Make the rows of {} {} longer, so that they start in different banks.", name, amount),
         [=](Variant& it) {
           for (const std::size_t index : users) {
             InstructionProfile& access = it.launch.instructions[index];
             Request padded = example_of(access);
             const std::uint32_t before = std::exchange(padded.bytes, std::min(padded.bytes, pad));
             for (std::uint64_t& offset : padded.addresses) offset += offset / rows.bytes * pad;
             reshape(access, padded, ratio_of(before, padded.bytes));
           }
           const cpu_device::ProfiledArray* array = array_of(it.launch, it.launch.instructions[users[0]]);
           if (array != nullptr) it.launch.shared_bytes += array->bytes / rows.bytes * pad;
         },
         1 - pad / 1000.0});
  }
}

// Each thread reads a long run of its own, so that every wide load leaves banks out.
void add_shorter_runs(const LaunchProfile& launch, const Group& group, Cures& cures) {
  const InstructionProfile& worst = launch.instructions[group[0]];
  const std::int64_t step = step_in_x(worst);
  const Rows rows = rows_of(launch, worst);
  if (is_store(worst) || !worst.form.is(Opcode::ld) || worst.traffic.example.bytes != widest_load ||
      step <= widest_load || step > 4 * widest_load || (rows.element_bytes != 0 && step >= rows.bytes))
    return;
  const std::string name = array_name(launch, worst);
  const std::uint32_t run = widest_load / std::max(worst.form.type().bytes(), 1U);
  cures.push_back({"banks " + name, worst.where, conflict_in(launch, worst),
                   fmt::format("Each thread reads {0} neighbouring elements of {1}. Give it runs of {2} with "
                               "its neighbours' in between: element j at (j / {2} * threads across + x) * "
                               "{2} + j % {2}, and the same for its results.",
                               step * run / widest_load, name, run),
                   [=](Variant& it) {
                     for (const std::size_t index : group) {
                       Traffic& traffic = it.launch.instructions[index].traffic;
                       if (step_in_x(it.launch.instructions[index]) == step)
                         traffic.wavefronts = traffic.ideal_wavefronts;
                     }
                   }});
}

// Each thread loads several single words of one array that lie apart.
void add_wide_loads(const LaunchProfile& launch, const Group& group, Cures& cures) {
  constexpr std::uint32_t joined = widest_load / word_bytes;
  const InstructionProfile& worst = launch.instructions[group[0]];
  const Rows rows = rows_of(launch, worst);
  const std::uint32_t first = worst.traffic.example.offsets[0];
  const bool along_row = step_in_x(worst) == word_bytes;
  const auto is_sibling = [&](std::size_t index) {
    const InstructionProfile& other = launch.instructions[index];
    const std::uint32_t offset = other.traffic.example.offsets[0];
    return other.warps == worst.warps && (along_row ? offset / rows.bytes == first / rows.bytes
                                                    : offset % rows.bytes == first % rows.bytes);
  };
  if (rows.element_bytes != word_bytes || std::ranges::count_if(group, is_sibling) < joined) return;
  const std::string name = array_name(launch, worst);
  const Group stores =
      group_of(launch, [&](const auto& it) { return touches_same_array(it, worst) && is_store(it); });
  cures.push_back(
      {"banks " + name, worst.where, fmt::format("reads {} one word at a time", name),
       along_row
           ? fmt::format(
                 "Give each thread runs of 4 neighbouring elements of {}, which one load fetches: element j "
                 "at (j / 4 * threads across + x) * 4 + j % 4, and the same for its results.",
                 name)
           : fmt::format("Store {} transposed, with rows that are 4 elements longer than needed, and give "
                         "each thread runs of 4 neighbouring elements in a row, which one load fetches.",
                         name),
       [=](Variant& it) {
         for (const std::size_t index : group) {
           // Lanes that read one word go on doing so, and the others become neighbours.
           Request wide = example_of(it.launch.instructions[index]);
           std::vector<std::uint64_t> words;
           for (std::uint64_t& offset : wide.addresses) {
             if (std::ranges::count(words, offset) == 0) words.push_back(offset);
             offset = (std::ranges::find(words, offset) - words.begin()) * widest_load;
           }
           wide.bytes = widest_load;
           reshape(it.launch.instructions[index], wide, 1.0 / joined);
         }
         for (const std::size_t index : along_row ? Group{} : stores)
           it.launch.instructions[index].traffic.wavefronts *= 2;
       }});
}

// One operand's wide loads gain little while the other's are narrow.
Cure as_one(const Cures& cures) {
  Cure joint = cures[0];
  for (const Cure& other : std::span(cures).subspan(1)) {
    joint.observation += ", and " + other.observation;
    joint.remedy += " " + other.remedy;
  }
  joint.apply = [=](Variant& it) {
    for (const Cure& cure : cures) cure.apply(it);
  };
  return joint;
}

// While the loads are narrow, unrolling takes more registers than it is worth.
void add_unrolled_arithmetic(const LaunchProfile& launch, const Occupancy& occupancy, Cures& cures) {
  // A shorter loop has too few loads to move up.
  constexpr double fewest_turns = 4;
  const Group loads = group_of(launch, [](const auto& it) { return is_load(it, Space::shared); });
  const Group barriers = group_of(launch, is_block_barrier);
  if (loads.empty() || barriers.empty() || launch.work.multiply_adds_from_shared == 0) return;
  const InstructionProfile& load = launch.instructions[loads[0]];
  const std::uint64_t count = load.warps;
  const double turns = ratio_of(count, launch.instructions[barriers[0]].warps);
  const auto is_narrow = [&](std::size_t index) {
    const InstructionProfile& it = launch.instructions[index];
    return it.warps == count && it.traffic.example.bytes == word_bytes;
  };
  if (turns < fewest_turns || std::ranges::any_of(loads, is_narrow)) return;
  cures.push_back(
      {"rolled loop", load.where,
       fmt::format("is in a loop of {:.0f} turns, each of which first waits for {}", turns,
                   array_name(launch, load)),
       fmt::format(
           "Put #pragma unroll before the loop over the tile's depth, so that the next loads start during "
           "the arithmetic. Keep the registers from growing, with __launch_bounds__({:.0f}, {:.0f}).",
           32 * occupancy.warps_per_block, occupancy.resident),
       [=](Variant& it) {
         for (InstructionProfile& step : it.launch.instructions) {
           if (step.warps != count) continue;
           std::erase_if(step.inputs,
                         [&](std::uint32_t input) { return std::ranges::count(loads, input) > 0; });
           if (step.traffic.space == Space::none && step.form.type().is_integer())
             execute_less(step, 1 / turns);
         }
       }});
}

}  // namespace

void add_shared_memory_cures(const Variant& kernel, const Occupancy& occupancy, Cures& cures) {
  const LaunchProfile& launch = kernel.launch;
  for (const Group& group : groups_by_array(launch, has_conflicts)) {
    add_paddings(launch, launch.instructions[group[0]], cures);
    add_shorter_runs(launch, group, cures);
  }
  constexpr std::uint64_t least_unjoined_tenths = 9;  // With fewer requests, ptxas has joined the loads.
  const auto is_narrow_load = [](const InstructionProfile& it) {
    return is_load(it, Space::shared) && it.form.is(Opcode::ld) && it.traffic.example.bytes == word_bytes &&
           it.traffic.requests >= it.warps * least_unjoined_tenths / 10;
  };
  Cures wide_loads;
  for (const Group& group : groups_by_array(launch, is_narrow_load))
    add_wide_loads(launch, group, wide_loads);
  if (!wide_loads.empty()) cures.push_back(as_one(wide_loads));
  add_unrolled_arithmetic(launch, occupancy, cures);
}

}  // namespace warpgrade::model
