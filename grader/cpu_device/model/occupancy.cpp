#include "cpu_device/model/occupancy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpgrade::model {
namespace {

// The same from sm_80 on.
constexpr double registers_per_grant = 8;
constexpr double shared_bytes_per_grant = 128;
constexpr double shared_bytes_for_driver = 1024;

double rounded_up(double value, double step) { return std::ceil(value / step) * step; }

}  // namespace

Occupancy occupancy_of(const Gpu& gpu, const cpu_device::LaunchProfile& launch, int registers) {
  const double blocks = static_cast<double>(launch.grid[0]) * launch.grid[1] * launch.grid[2];
  const double warps =
      std::ceil(static_cast<double>(launch.block[0]) * launch.block[1] * launch.block[2] / 32);
  const double queue = std::ceil(blocks / gpu.multiprocessors);

  // Each scheduler has its own part of the registers.
  const double warp_registers = 32 * rounded_up(std::max(registers, 1), registers_per_grant);
  const double warps_by_registers =
      std::floor(gpu.registers / gpu.schedulers / warp_registers) * gpu.schedulers;
  const double shared_bytes =
      rounded_up(launch.shared_bytes, shared_bytes_per_grant) + shared_bytes_for_driver;
  const std::pair<double, std::string_view> limits[] = {
      {std::floor(gpu.max_warps / warps), "the limit on warps"},
      {gpu.max_blocks, "the limit on blocks"},
      {std::floor(warps_by_registers / warps), "the kernel's registers"},
      {std::floor(gpu.shared_bytes / shared_bytes), "the kernel's shared memory"},
  };
  const auto& [resident, limit] =
      *std::ranges::min_element(limits, {}, [](const auto& it) { return it.first; });
  return {.blocks = blocks,
          .warps_per_block = warps,
          .multiprocessors = std::min(blocks, gpu.multiprocessors),
          .queue = queue,
          .resident = std::clamp(resident, 1.0, queue),
          .limit = limit,
          .underfilled = queue < resident};
}

}  // namespace warpgrade::model
