#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "cpu_device/client/profile.hpp"

namespace warpgrade::cpu_device {

// The GPU that the CPU device presents. The defaults are those of sm_80.
struct Target {
  int architecture = 80;
  std::uint64_t memory_bytes = std::uint64_t{4} << 30;
  std::uint32_t multiprocessors = 108;
  std::uint32_t shared_bytes_opt_in = 163 * 1024;
};

// Runs the blocks of each launch in a seeded order, and stops once both minimums are met. Launches that share
// a profile share the minimums too. Instructions are warp instructions.
struct Sampling {
  std::uint64_t seed = 0;
  std::uint64_t blocks = 4;
  std::uint64_t instructions = 2'000'000;
  std::uint64_t enough = 8'000'000;          // With this many instructions, fewer blocks will do.
  std::uint64_t longest_block = 16'000'000;  // A block is stopped here, and with it the launch's sample.
  std::uint64_t completion_allowance = 0;    // For all launches together: what fits in it is run in full.
};

// A few bytes of an input. Unless they reach the device as they are, host code has worked on that input.
using Landmark = std::array<std::byte, 16>;
inline constexpr std::size_t most_landmarks = 4;

struct CaseOptions {
  bool checks = true;  // Bounds and alignment are checked regardless.
  bool count_traffic = false;
  std::uint64_t instruction_budget = 1'000'000'000;  // Warp instructions, for all launches together.
  // What is executed thread by thread counts as more, so that an endless loop of it ends as soon as any
  // other.
  bool weighs_slow_instructions = true;
  std::optional<Sampling> sampling;
  std::array<std::optional<Landmark>, most_landmarks> landmarks{};
};

struct CaseRecord {
  // `uninitialized_read` and `bad_launch` come as advice: only the judge knows whether the result is spoilt.
  std::vector<Finding> findings;
  std::vector<LaunchProfile> launches;
  std::uint64_t bytes_copied_on_device = 0;  // By cudaMemset and device-to-device copies.
  std::uint64_t bytes_transferred = 0;       // Between the host and the device.
  std::array<bool, most_landmarks> landmarks_seen{};
  bool context_lost = false;  // As after a fault on a GPU: the next case needs new processes.
};

}  // namespace warpgrade::cpu_device
