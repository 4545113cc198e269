#pragma once

#include <cstdint>
#include <string>

#include "cpu_device/client/profile.hpp"

namespace warpgrade::testing {

inline constexpr std::uint64_t megabyte = 1 << 20;

// A launch of blocks with eight warps, of which one block was executed.
inline cpu_device::LaunchProfile launch_of(std::uint32_t blocks) {
  return {.kernel = "kernel",
          .grid = {blocks, 1, 1},
          .block = {256, 1, 1},
          .launches = 1,
          .blocks_launched = blocks,
          .blocks_executed = 1};
}

inline cpu_device::InstructionProfile instruction_of(const std::string& opcode, int line,
                                                     std::uint64_t warps) {
  return {.opcode = opcode,
          .form = cpu_device::parse_form(opcode),
          .where = {"task.cu", line},
          .warps = warps,
          .threads = 32 * warps};
}

inline cpu_device::InstructionProfile shared_load(int line, std::uint64_t warps, std::uint64_t ways) {
  auto load = instruction_of("ld.shared.f32", line, warps);
  load.traffic = {.space = cpu_device::Space::shared,
                  .requests = warps,
                  .wavefronts = ways * warps,
                  .ideal_wavefronts = warps};
  load.traffic.buffer = line;
  load.traffic.example = {.lanes = ~0U, .bytes = 4};
  for (std::uint32_t lane = 0; lane < 32; ++lane) load.traffic.example.offsets[lane] = 4 * ways * lane;
  return load;
}

// Coalesced, and of data that the block has not seen.
inline cpu_device::InstructionProfile global_load(int line, std::uint64_t warps, std::uint64_t buffer_bytes) {
  auto load = instruction_of("ld.global.f32", line, warps);
  load.traffic = {.space = cpu_device::Space::global,
                  .block_axes = 1,
                  .buffer = 1,
                  .buffer_bytes = buffer_bytes,
                  .requests = warps,
                  .sectors = 4 * warps,
                  .cache_lines = warps,
                  .distinct_bytes = 128 * warps,
                  .new_sectors = 4 * warps,
                  .waiting_requests = warps,
                  .wavefronts = warps,
                  .ideal_wavefronts = warps};
  return load;
}

}  // namespace warpgrade::testing
