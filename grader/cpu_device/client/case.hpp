#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "cpu_device/client/profile.hpp"
#include "cpu_device/hardware/occupancy.hpp"

namespace warpgrade::cpu_device {

// The GPU that the CPU device presents. The defaults are those of sm_80.
struct Target {
  int architecture = 80;
  std::uint64_t memory_bytes = std::uint64_t{4} << 30;
  std::uint32_t multiprocessors = 108;
  std::uint32_t shared_bytes_opt_in = 163 * 1024;

  Multiprocessor multiprocessor() const { return multiprocessor_of(architecture, shared_bytes_opt_in); }
};

// Runs the blocks of each launch in a seeded order, and stops once both minimums are met. Launches that share
// a profile share the minimums too. Instructions are warp instructions.
struct Sampling {
  std::uint64_t blocks = 4;
  std::uint64_t instructions = 2'000'000;
  std::uint64_t enough = 8'000'000;        // With this many instructions, fewer blocks will do.
  std::uint64_t completion_allowance = 0;  // For all launches together: what fits in it is run in full.
  // The first launch that is left incomplete is the last, so that nothing runs on its missing results.
  bool ends_call = false;
};

struct CaseOptions {
  bool checks = true;           // Bounds and alignment are checked regardless.
  bool stops_at_error = false;  // A kernel's first error loses the context. Racy kernels are slow to check.
  bool count_traffic = false;   // In a sample of the blocks, which then stands for all that ran.
  std::uint64_t seed = 0;       // For the choice of sampled blocks.
  std::uint64_t instruction_budget = 1'000'000'000;  // Warp instructions, for all launches together.
  std::uint64_t block_budget = ~std::uint64_t{0};    // The same for any one block.
  // What is executed thread by thread counts as more, so that an endless loop of it ends as soon as any
  // other.
  bool weighs_slow_instructions = true;
  std::optional<Sampling> sampling;
};

// The calls of one CUDA function from one place.
struct ApiCalls {
  std::string function;
  std::vector<std::uint64_t> stack;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;  // Allocated, freed or registered.
  // The time that passed between them and the neighbouring calls. It says where the host works, not how long.
  double seconds_before = 0;
  double seconds_after = 0;
};

// What host code asked of the device.
struct HostActivity {
  std::vector<ApiCalls> sites;               // In the order of their first calls.
  std::uint64_t bytes_copied_on_device = 0;  // By cudaMemset and device-to-device copies.
  std::uint64_t pageable_bytes_transferred = 0;
  std::uint64_t pinned_bytes_transferred = 0;
  std::uint64_t bytes_exchanged = 0;   // All that went through the stand-in runtime, or that it mapped.
  double claimed_runtime_seconds = 0;  // Processor time in the stand-in runtime, by the program's word.
  double requested_sleep_seconds = 0;
  bool keeps_memory = false;  // More allocations are alive than before.
};

// What host code did with a buffer, refused calls included.
struct Transfer {
  enum Kind : std::uint8_t { hand_out, upload, download, of_argument, fill };
  std::string function;
  std::vector<std::uint64_t> stack;
  Kind kind = hand_out;
  std::string argument;     // The task's buffer that it touches, if any.
  std::uint64_t first = 0;  // Its first byte in that buffer, or else in the allocation.
  std::uint64_t bytes = 0;
  std::uint64_t allocation = 0;  // The address of the device's side.
  std::uint64_t allocation_bytes = 0;
  std::vector<std::uint64_t> allocation_stack;
};
// They only serve to explain a wrong answer, for which the first few do.
inline constexpr std::size_t most_transfers = 64;

// The first launch of a kernel, even if it was refused.
struct LaunchRequest {
  std::string kernel;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::vector<std::uint64_t> stack;
  std::vector<std::uint64_t> pointers;  // For each parameter. All ones unless it is as wide as a pointer.
};

struct CaseRecord {
  // `uninitialized_read` and `bad_launch` come as advice: only the judge knows whether the result is spoilt.
  std::vector<Finding> findings;
  std::vector<LaunchProfile> launches;
  std::vector<Transfer> transfers;  // The first `most_transfers`.
  std::vector<LaunchRequest> launch_requests;
  bool context_lost = false;  // As after a fault on a GPU: the next case needs new processes.
};

}  // namespace warpgrade::cpu_device
