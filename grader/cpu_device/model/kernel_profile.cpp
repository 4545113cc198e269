#include "cpu_device/model/kernel_profile.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cpu_device/model/accesses.hpp"
#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/launch_time.hpp"

namespace warpgrade::model {
namespace {

using nlohmann::json;

// A line's share is how much the time moves with its cost, so that hidden work counts for little.
json line_shares(const Gpu& gpu, const LaunchProfile& launch, const Conditions& conditions, double cycles) {
  constexpr double step = 0.1;
  // Each line costs a prediction.
  constexpr std::size_t most_lines = 200;
  std::map<SourceLocation, double> gains;
  for (const InstructionProfile& instruction : launch.instructions)
    gains[instruction.where] += instruction.warps;
  while (gains.size() > most_lines)
    gains.erase(std::ranges::min_element(gains, {}, [](const auto& line) { return line.second; }));
  double all = 0;
  for (auto& [where, gain] : gains) {
    const SourceLocation& line = where;
    const auto weight = [&](const InstructionProfile& it) { return it.where == line ? 1 - step : 1; };
    all += gain = std::max(0.0, cycles - launch_time(gpu, launch, conditions, weight).cycles);
  }
  json lines = json::array();
  for (const auto& [where, gain] : gains) {
    if (where.line != 0 && gain > 0)
      lines.push_back({{"file", where.file}, {"line", where.line}, {"share", gain / all}});
  }
  return lines;
}

json array_rows(const LaunchProfile& launch) {
  struct Sums {
    Traffic traffic;
    std::set<int> lines;
  };
  std::map<std::tuple<Space, std::string, std::string>, Sums> rows;
  for (const InstructionProfile& it : launch.instructions) {
    const Space space = it.traffic.space;
    if (it.traffic.requests == 0 ||
        (space != Space::global && space != Space::shared && space != Space::local))
      continue;
    Sums& sums = rows[{space, array_name(launch, it),
                       is_atomic(it)  ? "atomic"
                       : is_store(it) ? "store"
                                      : "load"}];
    for (const auto count : Traffic::sums) sums.traffic.*count += it.traffic.*count;
    if (it.where.line != 0) sums.lines.insert(it.where.line);
  }
  json arrays = json::array();
  for (const auto& [key, sums] : rows) {
    const auto& [space, name, touch] = key;
    const Traffic& traffic = sums.traffic;
    json& row = arrays.emplace_back(
        json{{"name", name},
             {"memory", space == Space::global   ? "global"
                        : space == Space::shared ? "shared"
                                                 : "local"},
             {"touch", touch},
             {"lines", sums.lines},
             {"requests", ratio_of(traffic.requests * launch.blocks_launched, launch.blocks_executed)}});
    const bool in_banks = space == Space::shared;
    row["per_request"] = ratio_of(in_banks ? traffic.wavefronts : traffic.sectors, traffic.requests);
    row["least_per_request"] =
        space == Space::local
            ? row["per_request"].get<double>()
            : ratio_of(in_banks ? traffic.ideal_wavefronts : fewest_sectors(traffic), traffic.requests);
  }
  return arrays;
}

json roofline(const Gpu& gpu, const LaunchProfile& launch, const LaunchTime& time) {
  const double seconds = gpu.milliseconds(time.cycles) / 1e3;
  const double grid = time.occupancy.blocks / static_cast<double>(launch.blocks_executed);
  double operations = 0;
  double peak = 0;
  // The roof is that of the unit which does most of the arithmetic.
  for (const Unit unit : {Unit::fp32, Unit::integer, Unit::fp64, Unit::tensor}) {
    double done = 0;
    double per_cycle = 0;
    for (const InstructionProfile& it : launch.instructions) {
      const Arithmetic arithmetic = arithmetic_of(gpu, it);
      if (arithmetic.unit != unit) continue;
      done += grid * arithmetic.operations;
      per_cycle = std::max(per_cycle, arithmetic.peak_per_cycle);
    }
    if (done > operations)
      std::tie(operations, peak) = std::pair(done, per_cycle * gpu.multiprocessors * gpu.megahertz * 1e6);
  }
  return {{"operations_per_byte", operations / std::max(time.dram_bytes, 1.0)},
          {"operations_per_second", operations / seconds},
          {"peak_operations_per_second", peak},
          {"bytes_per_second", time.dram_bytes / seconds},
          {"peak_bytes_per_second", gpu.dram_gigabytes_per_second * 1e9}};
}

json profile_kernel(const Gpu& gpu, const LaunchProfile& launch, const Conditions& conditions) {
  const toolchain::KernelResources& resources = conditions.resources;
  const LaunchTime time = launch_time(gpu, launch, conditions);
  const Occupancy& occupancy = time.occupancy;
  json units = json::array();
  for (std::size_t unit = 0; unit < unit_names.size(); ++unit)
    units.push_back({{"name", unit_names.at(unit)}, {"load", std::min(1.0, time.busy[unit] / time.cycles)}});
  return {{"name", launch.name},
          {"launches", launch.launches},
          {"cut_short", launch.cut_short},
          {"grid", launch.grid},
          {"block", launch.block},
          {"ms", gpu.milliseconds(time.cycles) * static_cast<double>(launch.launches)},
          {"registers", resources.registers},
          {"spill_bytes", resources.spill_bytes},
          {"shared_bytes", launch.shared_bytes},
          {"warps", occupancy.resident * occupancy.warps_per_block},
          {"most_warps", gpu.max_warps},
          {"limit", occupancy.limit},
          {"waves", occupancy.blocks / gpu.multiprocessors / occupancy.resident},
          {"units", units},
          {"roofline", roofline(gpu, launch, time)},
          {"arrays", array_rows(launch)},
          {"lines", line_shares(gpu, launch, conditions, time.cycles)}};
}

}  // namespace

json profile_kernels(const Gpu& gpu, const Call& call) {
  // More would not be read, and each costs a prediction for every line.
  constexpr std::size_t most_kernels = 8;
  const std::vector<Conditions> conditions = conditions_of(gpu, call.launches, call.kernels);
  std::multimap<double, std::size_t, std::greater<>> by_time;
  for (std::size_t index = 0; index < call.launches.size(); ++index) {
    const LaunchProfile& launch = call.launches[index];
    if (launch.blocks_executed == 0) continue;
    by_time.emplace(static_cast<double>(launch.launches) * launch_time(gpu, launch, conditions[index]).cycles,
                    index);
  }
  json kernels = json::array();
  for (const auto& [cycles, index] : by_time) {
    if (kernels.size() < most_kernels)
      kernels.push_back(profile_kernel(gpu, call.launches[index], conditions[index]));
  }
  return kernels;
}

}  // namespace warpgrade::model
