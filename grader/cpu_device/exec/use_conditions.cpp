#include "cpu_device/exec/use_conditions.hpp"

#include <map>

#include "cpu_device/exec/block.hpp"

namespace warpgrade::cpu_device {

Mask lanes_using(const Warp& warp, const UseCondition& condition, Mask lanes) {
  std::map<u32, std::array<u64, warp_size>> foreseen;
  const auto read = [&](const Value& value, u32 lane) {
    const auto found = foreseen.find(value.id);
    return found == foreseen.end() ? warp.read(value, lane) : found->second[lane];
  };
  for (const u32 index : condition.steps) {
    const Instruction& step = warp.block->kernel.instructions[index];
    const ScalarFunction function = scalar_function_of(step);
    for (const u32 lane : Lanes(lanes)) {
      ScalarArguments arguments{};
      for (std::size_t i = 0; i < step.arguments.size(); ++i) arguments[i] = read(step.arguments[i], lane);
      const ScalarResult result = function(step.form, arguments);
      foreseen[step.results[0].id][lane] = result.first;
      if (step.results.size() > 1) foreseen[step.results[1].id][lane] = result.second;
    }
  }
  Mask users = 0;
  for (const u32 lane : Lanes(lanes)) {
    const auto is_open = [&](const UseCondition::Gate& it) {
      return (static_cast<u32>(read(it.predicate, lane)) != 0) == it.wanted;
    };
    const auto is_taken = [&](const auto& way) { return std::ranges::all_of(way, is_open); };
    if (std::ranges::any_of(condition.ways, is_taken)) users |= Mask{1} << lane;
  }
  return users;
}

}  // namespace warpgrade::cpu_device
