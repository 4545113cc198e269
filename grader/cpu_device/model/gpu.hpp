#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace warpgrade::model {

// A GPU as a file in gpus/ describes it. Limits and rates per cycle are those of one multiprocessor, in warp
// instructions unless the name says otherwise. Latencies are in cycles. docs/model.md explains each field.
struct Gpu {
  std::string name;
  std::optional<int>
      architecture;  // Such as 90. Without it, kernels are assembled for the assignment's target.

  // From the data sheet.
  double multiprocessors = 0;
  double max_warps = 0;
  double max_blocks = 0;
  double registers = 0;
  double shared_bytes = 0;
  double l2_bytes = 0;
  double schedulers = 0;
  double fp32_per_cycle = 0;
  double integer_per_cycle = 0;
  double fp64_per_cycle = 0;
  double special_per_cycle = 0;
  double l2_port_bytes_per_cycle = 0;
  double host_link_gigabytes_per_second = 0;

  // From microbenchmarks.
  double megahertz = 0;
  double first_launch_microseconds = 0;
  double next_launch_microseconds = 0;
  double block_start_cycles = 0;
  double l2_gigabytes_per_second = 0;
  double dram_gigabytes_per_second = 0;
  double l1_latency = 0;
  double l2_latency = 0;
  double dram_latency = 0;
  double tensor_multiply_adds_per_cycle = 0;
  double l2_write_sectors_per_cycle = 0;  // Of the whole GPU.
  double atomic_turn_cycles = 0;          // Between two atomics on one address.
  double float_atomic_turn_cycles = 0;
  double pageable_copy_gigabytes_per_second = 0;
  double host_yardstick_milliseconds = 0;
  double print_warp_microseconds = 0;
  double print_thread_microseconds = 0;
  // By the start of the function's name: microseconds for a call, and for each MiB that it concerns.
  std::map<std::string, std::array<double, 2>> calls;

  // Fitted to measured kernels.
  double issue_share = 0;          // Of the peak rate, with what ptxas adds and its register banks cost.
  double registers_for_loads = 0;  // The share of a thread's registers that can wait for global memory.
  double fewer_waits_exponent =
      0;                      // Waiting n times less often for loads divides their latency by n to this.
  double uniform_cycles = 0;  // For an instruction of the uniform datapath, and twice that for a product.
  double spills_in_loop = 0;  // Accesses in the busiest loop, for each word that ptxas says it spills.
  double barrier_latency = 0;
  double launch_gap_microseconds = 0;  // From one kernel to the next, if that has been launched already.
  double atomic_slices = 0;            // How many parts of L2 do atomics side by side, at most.
  double l1_lines_per_cycle = 0;       // Tag look-ups.
  double l1_fill_cycles = 0;           // For each sector that arrives.
  double l2_unmerged_share = 0;        // Of the reads, those that no neighbouring multiprocessor makes too.
  double l2_write_line_cost = 0;       // These four are in sectors.
  double l2_write_sector_cost = 0;
  double split_sector_cost = 0;  // Of a cp.async whose sector or line lands in two of shared memory.
  double split_line_cost = 0;
  double misses_in_step = 0;   // After a barrier, a block's warps wait together for this many.
  double leader_exponent = 0;  // Of n blocks that share data in later waves, n to minus this wait for it.
  // Exponents of the norms by which times overlap: 1 would add them up.
  double core_overlap = 0;    // The units of a multiprocessor.
  double memory_overlap = 0;  // Those and the memory behind them.
  double phase_overlap = 0;   // The warps of a block.
  double block_overlap = 0;   // Two resident blocks; with more, it grows by the next exponent.
  double block_overlap_growth = 0;
  double copy_overlap = 0;  // A block and its asynchronous copies.

  double bytes_per_cycle(double gigabytes_per_second) const { return gigabytes_per_second * 1e3 / megahertz; }
  double milliseconds(double cycles) const { return cycles / megahertz / 1e3; }
};

// Both throw a GraderError that names what is wrong.
Gpu parse_gpu(std::string_view json);
Gpu gpu_named(std::string_view name);

}  // namespace warpgrade::model
