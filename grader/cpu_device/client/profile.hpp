#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/finding.hpp"

namespace warpgrade::cpu_device {

enum class Space : std::uint8_t { none, global, shared, local, constant, param, generic };

// What one PTX instruction did in one launch, summed over the executed blocks.
struct InstructionProfile {
  std::string opcode;  // In full, such as "ld.shared.v4.f32".
  SourceLocation where;
  std::uint32_t basic_block = 0;
  std::uint64_t warps = 0;    // Executions by a warp.
  std::uint64_t threads = 0;  // Executions by a thread.

  // Earlier instructions of the same basic block whose results it uses, as indices into the launch's list.
  std::vector<std::uint32_t> inputs;

  // Memory instructions only. Equal `address_base` in a basic block means the same address register value.
  Space space = Space::none;
  std::uint32_t bytes_per_thread = 0;
  std::uint32_t address_base = 0;
  std::int64_t address_offset = 0;

  // Counted only with CaseOptions::count_traffic.
  std::uint64_t sectors = 0;           // Distinct 32-byte sectors per request, global and local memory.
  std::uint64_t cache_lines = 0;       // Distinct 128-byte lines per request.
  std::uint64_t distinct_bytes = 0;    // Bytes per request that a perfect layout would move.
  std::uint64_t new_sectors = 0;       // Sectors that the block had not touched before.
  std::uint64_t wavefronts = 0;        // Passes through the 32 banks.
  std::uint64_t ideal_wavefronts = 0;  // The same without bank conflicts.
};

// Products count only where both factors come from loaded data and the result can reach a store, so
// index arithmetic and token instructions add nothing.
struct Work {
  std::uint64_t multiply_adds = 0;  // Those on tensor cores included.
  std::uint64_t tensor_multiply_adds = 0;
  std::uint64_t multiply_adds_from_shared = 0;  // With a factor that was loaded from shared memory.
  std::uint64_t global_bytes_loaded = 0;
  std::uint64_t global_bytes_stored = 0;
  std::uint64_t shared_bytes_loaded = 0;
  std::uint64_t shared_bytes_stored = 0;
};

struct LaunchProfile {
  std::string kernel;  // Mangled, as ptxas names it.
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint32_t shared_bytes = 0;  // Static and dynamic.
  std::uint32_t local_bytes = 0;
  std::uint64_t stream = 0;
  // Launches of one kernel with one shape on one stream share a profile, which holds their sums.
  std::uint64_t launches = 0;
  std::uint64_t blocks_launched = 0;
  std::uint64_t blocks_executed = 0;  // Fewer than launched when sampled.
  Work work;
  std::vector<InstructionProfile> instructions;  // Those executed, in program order.
};

}  // namespace warpgrade::cpu_device
