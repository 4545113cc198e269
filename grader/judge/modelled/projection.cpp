#include "judge/modelled/projection.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>

#include "cpu_device/model/instruction_cost.hpp"
#include "cpu_device/model/memory_cost.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::LaunchProfile;

constexpr double uneven_variation = 0.25;
constexpr double tensor_work_per_instruction = 128;  // So many multiply-adds take as long to execute.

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
  return real(demand.multiply_adds > 0 ? launch.work.multiply_adds : launch.work.global_bytes_loaded);
}

double least_work(const TrialDemand& demand) {
  return std::max(1.0, demand.multiply_adds > 0 ? demand.multiply_adds : real(demand.input_bytes));
}

bool reaches_other_blocks(const cpu_device::InstructionProfile& instruction) {
  if (instruction.traffic.space != cpu_device::Space::global)
    return model::mnemonic(instruction) == "membar" || model::mnemonic(instruction) == "fence";
  return model::is_atomic(instruction) || model::has_part(instruction, "volatile") ||
         model::has_part(instruction, "gpu") || model::has_part(instruction, "sys");
}

}  // namespace

Projection project(const Trial& trial, const TrialDemand& demand) {
  Projection projection;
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
      projection.blocks_interact |= reaches_other_blocks(instruction);
    }
    projection.instructions += scale * real(launch.work.tensor_multiply_adds) / tensor_work_per_instruction;
    projection.work += scale * work_of(launch, demand) / least_work(demand);
    loaded += scale * real(launch.work.global_bytes_loaded);
    if (!sampled) continue;

    stored_by_samples += real(launch.work.global_bytes_stored);
    stored_by_their_grids += scale * real(launch.work.global_bytes_stored);
    projection.uneven |= variation(launch.requests, launch) > uneven_variation;
    projection.work_error = std::max(projection.work_error, standard_error(launch.requests, launch));
    projection.coverage_error =
        std::max(projection.coverage_error, standard_error(launch.stored_bytes, launch));
  }

  if (projection.work > 0) projection.bytes_per_work = loaded / (projection.work * least_work(demand));

  const double written = real(trial.written) * real(demand.output_bytes) / real(demand.output_elements);
  projection.written_by_samples = written <= stored_by_samples;
  if (stored_by_samples > 0)
    projection.coverage =
        std::min(1.0, written / stored_by_samples) * stored_by_their_grids / real(demand.output_bytes);
  return projection;
}

double share_of_code_seen(const Trial& trial, const Trial& other) {
  std::set<std::pair<SourceLocation, std::string>> seen;
  for (const LaunchProfile& launch : other.record.launches)
    for (const auto& instruction : launch.instructions) seen.emplace(instruction.where, instruction.opcode);

  double known = 0;
  double all = 0;
  for (const LaunchProfile& launch : trial.record.launches) {
    for (const auto& instruction : launch.instructions) {
      const double count =
          real(instruction.warps) * real(launch.blocks_launched) / real(launch.blocks_executed);
      all += count;
      if (seen.contains({instruction.where, instruction.opcode})) known += count;
    }
  }
  return all > 0 ? known / all : 0;
}

}  // namespace warpgrade::judge
