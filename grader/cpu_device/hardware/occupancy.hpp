#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

// The rules of CUDA's occupancy calculator, for the runtime's answers, the scheduler and the model.
namespace warpgrade::cpu_device {

// What one multiprocessor has for the blocks that it holds at once.
struct Multiprocessor {
  std::uint64_t warps;
  std::uint64_t blocks;
  std::uint64_t shared_bytes;
  std::uint64_t registers = 65536;
  std::uint64_t schedulers = 4;
};

struct BlockNeeds {
  std::uint64_t threads;
  std::uint64_t registers_per_thread = 0;
  std::uint64_t shared_bytes = 0;
};

struct Residency {
  std::uint64_t blocks;
  std::string_view limit;  // What keeps it from being more, in words.
};

inline constexpr std::uint64_t shared_bytes_for_driver = 1024;  // In each block.

constexpr std::uint64_t rounded_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

constexpr Multiprocessor multiprocessor_of(int architecture, std::uint64_t shared_bytes_opt_in) {
  const std::uint64_t warps = architecture == 75                             ? 32
                              : architecture % 10 == 0 && architecture < 110 ? 64
                                                                             : 48;
  return {warps, warps == 64 ? 32U : 16U, shared_bytes_opt_in + shared_bytes_for_driver};
}

// Each scheduler has its own part of the registers, and hands them out eight per thread at a time.
constexpr std::uint64_t warps_that_registers_allow(const Multiprocessor& has, std::uint64_t per_thread) {
  const std::uint64_t per_warp = 32 * rounded_up(std::max<std::uint64_t>(per_thread, 1), 8);
  return has.registers / has.schedulers / per_warp * has.schedulers;
}

constexpr Residency residency_of(const Multiprocessor& has, const BlockNeeds& needs) {
  const std::uint64_t warps = std::max<std::uint64_t>(rounded_up(needs.threads, 32) / 32, 1);
  const std::array<Residency, 4> limits{{
      {has.warps / warps, "the warps that an SM holds"},
      {has.blocks, "the blocks that an SM holds"},
      {warps_that_registers_allow(has, needs.registers_per_thread) / warps, "the kernel's registers"},
      {has.shared_bytes / (rounded_up(needs.shared_bytes, 128) + shared_bytes_for_driver),
       "the kernel's shared memory"},
  }};
  return std::ranges::min(limits, {}, &Residency::blocks);
}

}  // namespace warpgrade::cpu_device
