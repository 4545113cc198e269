#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "cpu_device/ir/form.hpp"

namespace warpgrade::cpu_device {

// An instruction's first request in the first counted block, from which its pattern can be read.
struct ExampleRequest {
  std::uint64_t block = ~std::uint64_t{0};
  std::uint32_t lanes = 0;
  std::uint32_t bytes = 0;
  std::array<std::uint32_t, 32> offsets{};  // Within the array.
  // From thread (0,0) to thread (0,1), or zero if either stays away.
  std::int32_t step_in_y = 0;

  bool operator==(const ExampleRequest&) const = default;
};

// The memory requests of one instruction, as the machine code would make them.
struct Traffic {
  Space space = Space::none;
  bool on_host = false;                // The buffer is pinned host memory.
  std::uint8_t block_axes = 0;         // A bit for each part of blockIdx that the address depends on.
  std::uint8_t batches_in_flight = 0;  // Of a cp.async: how many groups of copies the kernel keeps under way.
  std::uint32_t buffer = 0;            // Tells allocations apart, and shared variables.
  std::uint64_t buffer_bytes = 0;
  std::uint64_t lowest = ~std::uint64_t{0};  // Of an atomic's addresses.
  std::uint64_t highest = 0;

  // Sums over the requests.
  std::uint64_t requests = 0;
  std::uint64_t sectors = 0;           // Distinct 32-byte sectors, in global and local memory.
  std::uint64_t cache_lines = 0;       // Distinct 128-byte lines.
  std::uint64_t distinct_bytes = 0;    // What a perfect layout would move.
  std::uint64_t new_sectors = 0;       // Those that the block had not loaded a short time before.
  std::uint64_t waiting_requests = 0;  // Those with a sector that is still on its way to L1.
  std::uint64_t wavefronts = 0;        // Passes through the 32 banks.
  std::uint64_t ideal_wavefronts = 0;  // The same without bank conflicts.
  std::uint64_t atomic_turns = 0;      // For each sector, the most lanes that meet at one address.

  std::uint64_t warps_involved = 0;  // Those that executed it at least once.

  ExampleRequest example;

  bool operator==(const Traffic&) const = default;

  static constexpr std::array sums = {
      &Traffic::requests,       &Traffic::sectors,          &Traffic::cache_lines,
      &Traffic::distinct_bytes, &Traffic::new_sectors,      &Traffic::waiting_requests,
      &Traffic::wavefronts,     &Traffic::ideal_wavefronts, &Traffic::atomic_turns};
};

// What one PTX instruction did in one launch, summed over the executed blocks.
struct InstructionProfile {
  std::string opcode;  // As written, such as "ld.shared.v4.f32", for the patterns in a task's rules.
  Form form;
  SourceLocation where;
  std::uint64_t warps = 0;    // Executions by a warp.
  std::uint64_t threads = 0;  // Executions by a thread.

  // The rest is set only with CaseOptions::count_traffic.
  std::vector<std::uint32_t>
      inputs;                 // Earlier instructions that it waits for, as indices into the launch's list.
  bool ends_stretch = false;  // The compiler moves nothing up past it, as at the start or end of a loop.
  Traffic traffic;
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

struct ProfiledArray {
  Space space = Space::none;
  std::uint32_t buffer = 0;
  std::string name;             // Empty for memory that the solution allocated.
  std::int32_t parameter = -1;  // Of the kernel: the one that points into it.
  std::uint64_t bytes = 0;
  std::vector<long> shape;  // As declared. Only the judge, which has the source, fills it in.
};

struct LaunchProfile {
  std::string kernel;  // Mangled, as ptxas names it.
  std::string name;    // As in the source.
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint32_t shared_bytes = 0;  // Static and dynamic.
  std::uint32_t local_bytes = 0;
  std::uint64_t stream = 0;
  // Launches of one kernel with one shape on one stream share a profile, which holds their sums.
  std::uint64_t launches = 0;
  std::uint64_t blocks_launched = 0;
  std::uint64_t blocks_executed = 0;  // Fewer than launched when sampled.
  bool cut_short = false;             // One of them was stopped before its end.
  bool draws_work = false;            // From a counter, so a single block's counts say nothing of a GPU's.
  std::uint64_t lightest_block = 0;   // The fewest warp instructions that an executed block took,
  std::uint64_t heaviest_block = 0;   // the most,
  std::uint64_t all_blocks = 0;       // and their sum.
  Work work;
  std::vector<ProfiledArray> arrays;
  std::vector<InstructionProfile> instructions;  // Those executed, in program order.
};

}  // namespace warpgrade::cpu_device
