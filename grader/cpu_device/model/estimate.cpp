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
double cycles_as_one_grid(const Gpu& gpu, const Call& call, const std::vector<Conditions>& conditions) {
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
    longest =
        std::max(longest, static_cast<double>(joint.launches) *
                              launch_time(gpu, joint, conditions[&largest - call.launches.data()]).cycles);
  }
  return longest;
}

// The host launches at its own pace, ahead of the GPU, until it waits. So a long kernel hides the launches of
// those that follow.
class LaunchQueue {
 public:
  explicit LaunchQueue(const Gpu& gpu) : gpu_(gpu) {}

  void add(double launches, double microseconds_each) {
    const double lead_gained = launches * (microseconds_each - slack());
    idle_ += std::max(0.0, -(lead_ + lead_gained));
    lead_ = std::max(0.0, lead_ + lead_gained);
    count_ += launches;
  }

  // What they add to the kernels' own time, if the host waits for the GPU so often.
  double microseconds(double waits) const {
    const double later = std::max(count_ - 1, 0.0);
    return gpu_.first_launch_microseconds + later * gpu_.launch_gap_microseconds +
           std::min(std::max(idle_, waits * slack()), later * slack());
  }

 private:
  double slack() const { return std::max(0.0, gpu_.next_launch_microseconds - gpu_.launch_gap_microseconds); }

  const Gpu& gpu_;
  double count_ = 0;
  double lead_ = 0;  // Of the host.
  double idle_ = 0;  // The time for which the GPU has waited for the host.
};

double waits_for_gpu(const cpu_device::HostActivity& activity) {
  double waits = 0;
  for (const cpu_device::ApiCalls& site : activity.sites) {
    if (site.function.ends_with("Synchronize") || site.function == "cudaMemcpy")
      waits += static_cast<double>(site.calls);
  }
  return waits;
}

double milliseconds_to_move(std::uint64_t bytes, double gigabytes_per_second) {
  return static_cast<double>(bytes) / gigabytes_per_second / 1e6;
}

}  // namespace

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
  LaunchQueue queue(gpu);
  if (activity.bytes_copied_on_device > 0) queue.add(1, 0);

  const std::vector<Conditions> conditions = conditions_of(gpu, call.launches, call.kernels);
  for (std::size_t index = 0; index < call.launches.size(); ++index) {
    const LaunchProfile& launch = call.launches[index];
    const double count = static_cast<double>(launch.launches);
    const LaunchTime time =
        launch.blocks_executed > 0 ? launch_time(gpu, launch, conditions[index]) : LaunchTime{};
    queue.add(count, 1e3 * gpu.milliseconds(time.cycles));
    if (launch.blocks_executed == 0) continue;
    for (const auto& instruction : launch.instructions)
      terms["printf"] += printing_milliseconds(gpu, launch, instruction);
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
  parallel = std::max(parallel, cycles_as_one_grid(gpu, call, conditions));
  terms["kernels"] = gpu.milliseconds(std::max(serial + parallel, saturated));
  terms["launches"] = queue.microseconds(waits_for_gpu(activity)) / 1e3;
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
