#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace warpgrade::model {

// A GPU as a file in gpus/ describes it. Limits and rates per cycle are those of one multiprocessor, in warp
// instructions unless the name says otherwise. Latencies are in cycles. docs/model.md explains each field.
struct Gpu {
  std::string name;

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
  double sustained_share = 0;
  double request_overhead_cycles = 0;
  double lines_per_cycle = 0;
  double barrier_cycles = 0;
  double unit_overlap = 0;
  double warp_overlap = 0;

  double bytes_per_cycle(double gigabytes_per_second) const { return gigabytes_per_second * 1e3 / megahertz; }
  double milliseconds(double cycles) const { return cycles / megahertz / 1e3; }
};

// Both throw a GraderError that names what is wrong.
Gpu parse_gpu(std::string_view json);
Gpu gpu_named(std::string_view name);

}  // namespace warpgrade::model
