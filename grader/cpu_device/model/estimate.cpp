#include "cpu_device/model/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_device/model/launch_time.hpp"

namespace warpgrade::model {
namespace {

std::string explain(const LaunchTime& time) {
  const auto* busiest = std::ranges::max_element(time.busy);
  const Occupancy& occupancy = time.occupancy;
  return fmt::format(
      "The main kernel runs {:.0f} blocks, with {:.0f} warps at a time on each of {:.0f} multiprocessors. "
      "Its busiest resource, {}, is in use {:.0f}% of the time.",
      occupancy.blocks, occupancy.resident * occupancy.warps_per_block, occupancy.multiprocessors,
      unit_names.at(busiest - time.busy.begin()), 100 * *busiest / time.cycles);
}

double milliseconds_to_move(double bytes, double gigabytes_per_second) {
  return bytes / gigabytes_per_second / 1e6;
}

}  // namespace

toolchain::KernelResources Call::resources_of(const cpu_device::LaunchProfile& launch) const {
  const auto found = kernels.find(launch.kernel);
  return found == kernels.end() ? toolchain::KernelResources{} : found->second;
}

Prediction predict(const Gpu& gpu, const Call& call) {
  Prediction prediction;
  auto& terms = prediction.terms;
  std::map<std::uint64_t, double> streams;
  double saturated = 0;
  double longest = 0;
  double launches = call.bytes_copied_on_device > 0 ? 1 : 0;

  for (const cpu_device::LaunchProfile& launch : call.launches) {
    const double count = static_cast<double>(launch.launches) * call.correction;
    launches += static_cast<double>(launch.launches);
    if (launch.blocks_executed == 0) continue;
    const LaunchTime time = launch_time(gpu, launch, call.resources_of(launch));
    streams[launch.stream] += count * time.cycles;
    saturated += count * time.saturated_cycles;
    for (std::size_t unit = 0; unit < unit_names.size(); ++unit)
      if (time.busy[unit] > 0)
        terms[std::string(unit_names.at(unit))] += gpu.milliseconds(count * time.busy[unit]);
    if (count * time.cycles > longest) {
      longest = count * time.cycles;
      prediction.explanation = explain(time);
    }
  }

  // Other streams run side by side as far as there is room. The default stream waits for them, and they for
  // it.
  double serial = 0;
  double parallel = 0;
  for (const auto& [stream, cycles] : streams) {
    if (stream == 0) serial = cycles;
    if (stream != 0) parallel = std::max(parallel, cycles);
  }
  terms["kernels"] = gpu.milliseconds(std::max(serial + parallel, saturated));
  terms["launches"] =
      (gpu.first_launch_microseconds + std::max(launches - 1, 0.0) * gpu.next_launch_microseconds) / 1e3;
  terms["copies"] = milliseconds_to_move(call.bytes_copied_on_device, gpu.dram_gigabytes_per_second) +
                    milliseconds_to_move(call.bytes_transferred, gpu.pageable_copy_gigabytes_per_second);
  terms["host"] = milliseconds_to_move(call.bytes_processed_on_host, gpu.host_gigabytes_per_second);
  prediction.ms = terms["kernels"] + terms["launches"] + terms["copies"] + terms["host"];
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  return prediction;
}

}  // namespace warpgrade::model
