#include "cpu_device/model/estimate.hpp"

#include <fmt/format.h>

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

// Launches of one kernel in several side streams share the GPU like the blocks of one grid.
double cycles_as_one_grid(const Gpu& gpu, const Call& call) {
  std::map<std::string, std::vector<const LaunchProfile*>> by_kernel;
  for (const LaunchProfile& launch : call.launches) {
    if (launch.stream != 0 && launch.blocks_executed > 0) by_kernel[launch.kernel].push_back(&launch);
  }
  double longest = 0;
  for (const auto& [kernel, launches] : by_kernel) {
    const LaunchProfile& largest = **std::ranges::max_element(launches, {}, &LaunchProfile::blocks_launched);
    const auto is_alike = [&](const auto* it) {
      return it->grid == largest.grid && it->block == largest.block && it->launches == largest.launches;
    };
    LaunchProfile joint = largest;
    joint.grid[2] *= std::ranges::count_if(launches, is_alike);
    longest = std::max(longest, static_cast<double>(joint.launches) *
                                    launch_time(gpu, joint, call.resources_of(joint)).cycles);
  }
  return longest;
}

double milliseconds_to_move(std::uint64_t bytes, double gigabytes_per_second) {
  return static_cast<double>(bytes) / gigabytes_per_second / 1e6;
}

}  // namespace

toolchain::KernelResources Call::resources_of(const LaunchProfile& launch) const {
  const auto found = kernels.find(launch.kernel);
  return found == kernels.end() ? toolchain::KernelResources{} : found->second;
}

double milliseconds_for(const Gpu& gpu, const cpu_device::ApiCalls& site) {
  std::array<double, 2> microseconds{};
  // The names are in order, so the longest one that fits comes last.
  for (const auto& [name, price] : gpu.calls) {
    if (site.function.starts_with(name)) microseconds = price;
  }
  return (microseconds[0] * static_cast<double>(site.calls) +
          microseconds[1] * static_cast<double>(site.bytes) / 0x1p20) /
         1e3;
}

double printing_milliseconds(const Gpu& gpu, const LaunchProfile& launch,
                             const InstructionProfile& instruction) {
  if (!instruction.form.is(Opcode::call_printf)) return 0;
  const double microseconds =
      gpu.print_warp_microseconds * static_cast<double>(std::min(instruction.warps, instruction.threads)) +
      gpu.print_thread_microseconds * static_cast<double>(instruction.threads);
  return microseconds / 1e3 * static_cast<double>(launch.blocks_launched) /
         static_cast<double>(launch.blocks_executed);
}

Prediction predict(const Gpu& gpu, const Call& call) {
  Prediction prediction;
  auto& terms = prediction.terms;
  std::map<std::uint64_t, double> streams;
  double saturated = 0;
  double longest = 0;
  const cpu_device::HostActivity& activity = call.activity;
  double launches = activity.bytes_copied_on_device > 0 ? 1 : 0;

  for (const LaunchProfile& launch : call.launches) {
    const double count = static_cast<double>(launch.launches);
    launches += count;
    if (launch.blocks_executed == 0) continue;
    for (const auto& instruction : launch.instructions)
      terms["printf"] += printing_milliseconds(gpu, launch, instruction);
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
  parallel = std::max(parallel, cycles_as_one_grid(gpu, call));
  terms["kernels"] = gpu.milliseconds(std::max(serial + parallel, saturated));
  terms["launches"] =
      (gpu.first_launch_microseconds + std::max(launches - 1, 0.0) * gpu.next_launch_microseconds) / 1e3;
  terms["copies"] =
      milliseconds_to_move(activity.bytes_copied_on_device, gpu.dram_gigabytes_per_second) +
      milliseconds_to_move(activity.pageable_bytes_transferred, gpu.pageable_copy_gigabytes_per_second) +
      milliseconds_to_move(activity.pinned_bytes_transferred, gpu.host_link_gigabytes_per_second);
  for (const cpu_device::ApiCalls& site : activity.sites) terms["calls"] += milliseconds_for(gpu, site);
  terms["host"] = call.host_ms;
  for (const char* part : {"kernels", "launches", "copies", "calls", "printf", "host"})
    prediction.ms += terms[part];
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  return prediction;
}

}  // namespace warpgrade::model
