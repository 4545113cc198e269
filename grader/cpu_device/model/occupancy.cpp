#include "cpu_device/model/occupancy.hpp"

#include <algorithm>
#include <cmath>

#include "cpu_device/hardware/occupancy.hpp"

namespace warpgrade::model {

Occupancy occupancy_of(const Gpu& gpu, const LaunchProfile& launch, int registers) {
  const double blocks = static_cast<double>(launch.grid[0]) * launch.grid[1] * launch.grid[2];
  const double warps =
      std::ceil(static_cast<double>(launch.block[0]) * launch.block[1] * launch.block[2] / 32);
  const double queue = std::ceil(blocks / gpu.multiprocessors);

  const auto whole = [](double count) { return static_cast<std::uint64_t>(std::max(count, 1.0)); };
  const auto [most, limit] =
      cpu_device::residency_of({whole(gpu.max_warps), whole(gpu.max_blocks), whole(gpu.shared_bytes),
                                whole(gpu.registers), whole(gpu.schedulers)},
                               {whole(32 * warps), whole(registers), launch.shared_bytes});
  const auto resident = static_cast<double>(most);
  return {.blocks = blocks,
          .warps_per_block = warps,
          .multiprocessors = std::min(blocks, gpu.multiprocessors),
          .queue = queue,
          .resident = std::clamp(resident, 1.0, queue),
          .limit = queue < resident ? "the size of the grid" : limit,
          .underfilled = queue < resident};
}

}  // namespace warpgrade::model
