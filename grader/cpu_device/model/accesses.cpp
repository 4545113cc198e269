#include "cpu_device/model/accesses.hpp"

#include <algorithm>

namespace warpgrade::model {

using cpu_device::InstructionProfile;
using cpu_device::Opcode;
using cpu_device::Space;

bool is_store(const InstructionProfile& instruction) {
  return instruction.form.is(Opcode::st, Opcode::wmma_store);
}

bool is_atomic(const InstructionProfile& instruction) {
  return instruction.form.is(Opcode::atom, Opcode::red);
}

bool is_load(const InstructionProfile& instruction, Space space) {
  return instruction.traffic.space == space && !is_store(instruction) && !is_atomic(instruction);
}

std::uint64_t fewest_sectors(const cpu_device::Traffic& traffic) {
  return std::max(traffic.requests, traffic.distinct_bytes / static_cast<std::uint64_t>(sector_bytes));
}

const cpu_device::ProfiledArray* array_of(const cpu_device::LaunchProfile& launch,
                                          const InstructionProfile& instruction) {
  const auto found = std::ranges::find_if(launch.arrays, [&](const cpu_device::ProfiledArray& array) {
    return array.space == instruction.traffic.space && array.buffer == instruction.traffic.buffer;
  });
  return found == launch.arrays.end() ? nullptr : &*found;
}

std::string array_name(const cpu_device::LaunchProfile& launch, const InstructionProfile& instruction) {
  const cpu_device::ProfiledArray* array = array_of(launch, instruction);
  if (array != nullptr && !array->name.empty()) return array->name;
  return instruction.traffic.space == Space::local ? "a local array" : "an array";
}

}  // namespace warpgrade::model
