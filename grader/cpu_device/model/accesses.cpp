#include "cpu_device/model/accesses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace warpgrade::model {

bool is_store(const InstructionProfile& instruction) {
  return instruction.form.is(Opcode::st, Opcode::wmma_store);
}

bool is_atomic(const InstructionProfile& instruction) {
  return instruction.form.is(Opcode::atom, Opcode::red);
}

bool is_load(const InstructionProfile& instruction, Space space) {
  return instruction.traffic.space == space && !is_store(instruction) && !is_atomic(instruction);
}

std::uint64_t fewest_sectors(const Traffic& traffic) {
  return std::max(traffic.requests, traffic.distinct_bytes / static_cast<std::uint64_t>(sector_bytes));
}

double parts_of_copy(const InstructionProfile& instruction, std::uint32_t piece_bytes) {
  const Traffic& traffic = instruction.traffic;
  // One that goes through L1 fetches each sector once.
  if (traffic.batches_in_flight == 0 || !instruction.form.skips_l1 ||
      traffic.example.lanes != cpu_device::all_lanes)
    return 1;
  const auto lanes_per_line = static_cast<std::uint32_t>(
      std::lround(32 / std::max(1.0, ratio_of(traffic.cache_lines, traffic.requests))));
  const auto together =
      std::bit_floor(std::max(1U, std::min(piece_bytes / traffic.example.bytes, lanes_per_line)));
  std::set<std::pair<std::uint32_t, std::uint32_t>> parts;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane)
    parts.emplace(lane / together, traffic.example.offsets[lane] / piece_bytes);
  return ratio_of(parts.size() * together, warp_size);
}

const cpu_device::ProfiledArray* array_of(const LaunchProfile& launch,
                                          const InstructionProfile& instruction) {
  const auto found = std::ranges::find_if(launch.arrays, [&](const cpu_device::ProfiledArray& array) {
    return array.space == instruction.traffic.space && array.buffer == instruction.traffic.buffer;
  });
  return found == launch.arrays.end() ? nullptr : &*found;
}

std::string array_name(const LaunchProfile& launch, const InstructionProfile& instruction) {
  const cpu_device::ProfiledArray* array = array_of(launch, instruction);
  if (array != nullptr && !array->name.empty()) return array->name;
  return instruction.traffic.space == Space::local ? "a local array" : "an array";
}

}  // namespace warpgrade::model
