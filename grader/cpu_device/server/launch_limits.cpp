#include "cpu_device/server/launch_limits.hpp"

#include <fmt/format.h>

namespace warpgrade::cpu_device {
namespace {

// CUDA's limits, which are the same for every target.
constexpr u64 largest_block = 1024;
constexpr u32 deepest_block = 64;
constexpr u32 most_blocks_along_y_or_z = 65535;
constexpr u64 default_shared_bytes = 48 << 10;

std::string describe_dimensions(const Dim3& size) {
  if (size[2] != 1) return fmt::format("dim3({}, {}, {})", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("dim3({}, {})", size[0], size[1]) : std::to_string(size[0]);
}

}  // namespace

u64 most_threads_per_block(const LoadedKernel& kernel) {
  // All targets have as many registers.
  const u64 warps = warps_that_registers_allow(Target{}.multiprocessor(), kernel.registers);
  return std::min({largest_block, kernel.code->max_threads, warps * warp_size});
}

u64 most_dynamic_shared_bytes(const LoadedKernel& kernel) {
  const u64 fixed = std::min<u64>(kernel.code->static_shared_bytes, default_shared_bytes);
  return kernel.most_dynamic_shared_bytes.value_or(default_shared_bytes - fixed);
}

u64 resident_blocks(const Target& target, const LoadedKernel& kernel, u64 threads, u64 dynamic_shared_bytes) {
  if (threads > most_threads_per_block(kernel) || dynamic_shared_bytes > most_dynamic_shared_bytes(kernel))
    return 0;
  return residency_of(target.multiprocessor(),
                      {threads, kernel.registers, kernel.code->static_shared_bytes + dynamic_shared_bytes})
      .blocks;
}

void require_launchable(const Target& target, const LoadedKernel& kernel, const Launch& launch,
                        u64 dynamic_shared_bytes, bool cooperative) {
  const auto refusal = [&](Status status, const std::string& why, const char* cure) {
    return Refusal{
        status,
        fmt::format("{}<<<{}, {}{}>>> did not run: {}", kernel.code->readable_name,
                    describe_dimensions(launch.grid), describe_dimensions(launch.block),
                    dynamic_shared_bytes != 0 ? fmt::format(", {}", dynamic_shared_bytes) : "", why),
        cure, FindingKind::bad_launch};
  };
  const auto bad_shape = [&](const std::string& why, const char* cure) {
    return refusal(Status::invalid_configuration, why, cure);
  };
  if (std::ranges::min(launch.grid) == 0) {
    throw bad_shape(
        "the grid has no blocks",
        "Round the number of blocks up, (n + block - 1) / block. The kernel then needs a guard, so "
        "that threads past the edge do nothing.");
  }
  if (std::ranges::min(launch.block) == 0)
    throw bad_shape("a block has no threads", "Make each dimension of the block at least 1.");
  if (std::ranges::max(launch.block) > largest_block || launch.threads() > largest_block ||
      launch.block[2] > deepest_block) {
    throw bad_shape("a block may have 1024 threads in all, and 64 along z",
                    "Use smaller blocks, and more of them. The grid comes first in <<<grid, block>>>.");
  }
  if (launch.grid[0] > INT32_MAX || std::max(launch.grid[1], launch.grid[2]) > most_blocks_along_y_or_z) {
    throw bad_shape("a grid may have 65535 blocks along y and z, and 2^31 - 1 along x",
                    "Put the long dimension on x, or let each block do more.");
  }
  if (launch.threads() > kernel.code->max_threads) {
    throw refusal(Status::invalid_value,
                  fmt::format("its __launch_bounds__ allow {} threads", kernel.code->max_threads),
                  "Launch smaller blocks, or raise the first value in __launch_bounds__.");
  }
  if (launch.threads() > most_threads_per_block(kernel)) {
    throw refusal(Status::out_of_resources,
                  fmt::format("it needs {} registers per thread, which allows {} threads in a block",
                              kernel.registers, most_threads_per_block(kernel)),
                  "Use smaller blocks, keep fewer values per thread, or give the kernel __launch_bounds__.");
  }
  if (dynamic_shared_bytes > most_dynamic_shared_bytes(kernel)) {
    throw refusal(
        Status::invalid_value,
        fmt::format("it may have {} bytes of dynamic shared memory", most_dynamic_shared_bytes(kernel)),
        "Use less, or raise the limit with cudaFuncSetAttribute(kernel, "
        "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes).");
  }
  const u64 resident =
      target.multiprocessors * resident_blocks(target, kernel, launch.threads(), dynamic_shared_bytes);
  if (cooperative && launch.blocks() > resident) {
    throw refusal(
        Status::cooperative_launch_too_large,
        fmt::format("a cooperative launch must fit on the device at once, which holds {} blocks", resident),
        "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop over the work.");
  }
}

}  // namespace warpgrade::cpu_device
