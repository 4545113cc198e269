#include "cpu_device/model/cures.hpp"

#include <algorithm>
#include <map>

namespace warpgrade::model {

Group group_of(const LaunchProfile& launch, const Test& belongs) {
  Group group;
  for (std::size_t index = 0; index < launch.instructions.size(); ++index) {
    if (belongs(launch.instructions[index])) group.push_back(index);
  }
  std::ranges::stable_sort(group, std::greater(), [&](std::size_t index) {
    const InstructionProfile& it = launch.instructions[index];
    return it.warps + it.traffic.wavefronts + it.traffic.sectors;
  });
  return group;
}

std::vector<Group> groups_by_array(const LaunchProfile& launch, const Test& belongs) {
  // Each cure costs a prediction.
  constexpr std::size_t most_arrays = 8;
  std::vector<Group> groups;
  std::map<std::uint32_t, std::size_t> numbers;
  for (const std::size_t index : group_of(launch, belongs)) {
    const std::size_t number =
        numbers.try_emplace(launch.instructions[index].traffic.buffer, numbers.size()).first->second;
    if (number >= most_arrays) continue;
    groups.resize(std::max(groups.size(), number + 1));
    groups[number].push_back(index);
  }
  return groups;
}

Request example_of(const InstructionProfile& instruction) {
  const cpu_device::ExampleRequest& example = instruction.traffic.example;
  Request request{.space = instruction.traffic.space, .lanes = example.lanes, .bytes = example.bytes};
  std::ranges::copy(example.offsets, request.addresses.begin());
  return request;
}

std::int64_t step_in_x(const InstructionProfile& instruction) {
  const cpu_device::ExampleRequest& example = instruction.traffic.example;
  return (example.lanes & 3) == 3 ? std::int64_t{example.offsets[1]} - example.offsets[0] : 0;
}

void limit_registers(Variant& kernel, int wanted, int limit) {
  constexpr double spilled_bytes_per_register = 1.3;  // ptxas saves most of them by reordering.
  kernel.resources.registers = std::min(wanted, limit);
  kernel.resources.spill_bytes =
      std::max(kernel.resources.spill_bytes, static_cast<int>((wanted - limit) * spilled_bytes_per_register));
}

void execute_less(InstructionProfile& instruction, double share) {
  instruction.warps = scaled(instruction.warps, share);
  for (const auto count : Traffic::sums)
    instruction.traffic.*count = scaled(instruction.traffic.*count, share);
}

void reshape(InstructionProfile& instruction, const Request& pattern, double requests) {
  const Request before = example_of(instruction);
  if (before.lanes == 0) return;
  Traffic& traffic = instruction.traffic;
  const auto follow = [&](std::uint64_t& count, std::uint32_t now, std::uint32_t earlier) {
    count = scaled(count, requests * ratio_of(now, earlier));
  };
  const bool takes_turns = is_atomic(instruction) && traffic.space == Space::shared;
  const cpu_device::BankUse banks = bank_use(pattern, takes_turns);
  const cpu_device::BankUse banks_before = bank_use(before, takes_turns);
  follow(traffic.requests, 1, 1);
  follow(traffic.wavefronts, banks.wavefronts, banks_before.wavefronts);
  follow(traffic.ideal_wavefronts, banks.ideal_wavefronts, banks_before.ideal_wavefronts);
  follow(traffic.sectors, sectors_of(pattern).count, sectors_of(before).count);
  follow(traffic.cache_lines, sectors_of(pattern).cache_lines, sectors_of(before).cache_lines);
  traffic.new_sectors = std::min(traffic.new_sectors, traffic.sectors);
}

}  // namespace warpgrade::model
