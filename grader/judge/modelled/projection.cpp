#include "judge/modelled/projection.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "cpu_device/model/memory_cost.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::LaunchProfile;

constexpr double uneven_variation = 0.25;

double real(std::uint64_t count) { return static_cast<double>(count); }

// The standard deviation between blocks, as a share of their mean.
double variation(const cpu_device::BlockSpread& spread, const LaunchProfile& launch) {
  if (spread.sum == 0) return 0;
  return std::sqrt(
      std::max(0.0, spread.sum_of_squares * real(launch.blocks_executed) / spread.sum / spread.sum - 1));
}

double standard_error(const cpu_device::BlockSpread& spread, const LaunchProfile& launch) {
  return variation(spread, launch) / std::sqrt(real(launch.blocks_executed));
}

// A task without multiply-adds must at least read its input.
double work_of(const LaunchProfile& launch, const TrialDemand& demand) {
  if (demand.multiply_adds > 0) return real(launch.work.multiply_adds) / demand.multiply_adds;
  return real(launch.work.global_bytes_loaded) / std::max(1.0, real(demand.input_bytes));
}

}  // namespace

Projection project(const Trial& trial, const TrialDemand& demand) {
  Projection projection;
  std::map<std::string, double> work_by_kernel;
  double loaded = 0;
  double stored_by_samples = 0;
  double stored_by_their_grids = 0;

  for (const LaunchProfile& launch : trial.record.launches) {
    const bool sampled = launch.blocks_executed < launch.blocks_launched;
    projection.cut_short |= launch.cut_short;
    projection.complete &= !sampled && !launch.cut_short;
    if (launch.blocks_executed == 0) continue;

    const double scale = real(launch.blocks_launched) / real(launch.blocks_executed);
    for (const cpu_device::InstructionProfile& instruction : launch.instructions) {
      projection.instructions += scale * real(instruction.warps);
      projection.has_atomics |=
          model::is_atomic(instruction) && instruction.traffic.space == cpu_device::Space::global;
    }
    const double work = scale * work_of(launch, demand);
    work_by_kernel[launch.kernel] += work;
    projection.work += work;
    loaded += scale * real(launch.work.global_bytes_loaded);
    if (!sampled) continue;

    stored_by_samples += launch.stored_bytes.sum;
    stored_by_their_grids += scale * launch.stored_bytes.sum;
    projection.uneven |= variation(launch.requests, launch) > uneven_variation;
    projection.work_error = std::max(projection.work_error, standard_error(launch.requests, launch));
    projection.coverage_error =
        std::max(projection.coverage_error, standard_error(launch.stored_bytes, launch));
  }

  for (const auto& [kernel, work] : work_by_kernel)
    if (work > projection.work / 10) projection.working_kernels.insert(kernel);
  if (projection.work > 0)
    projection.bytes_per_work =
        loaded / projection.work /
        std::max({1.0, demand.multiply_adds > 0 ? demand.multiply_adds : real(demand.input_bytes)});

  const double written = real(trial.written) * real(demand.output_bytes) / real(demand.output_elements);
  projection.written_by_samples = written <= stored_by_samples;
  if (stored_by_samples > 0)
    projection.coverage =
        std::min(1.0, written / stored_by_samples) * stored_by_their_grids / real(demand.output_bytes);
  return projection;
}

}  // namespace warpgrade::judge
