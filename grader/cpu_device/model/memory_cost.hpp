#pragma once

#include <cstdint>
#include <map>

#include "cpu_device/model/accesses.hpp"
#include "cpu_device/model/cost.hpp"
#include "cpu_device/model/gpu.hpp"
#include "cpu_device/model/occupancy.hpp"

namespace warpgrade::model {

// Prices the loads, stores and atomics of one launch. The counters say what a lone block would fetch into L1;
// what blocks share through L1 and L2 follows from the part of each buffer that a block touches.
class MemoryCosts {
 public:
  // `cold_share` of the launch's data is not yet in L2 when it starts.
  MemoryCosts(const Gpu& gpu, const cpu_device::LaunchProfile& launch, const Occupancy& occupancy,
              double cold_share);

  Cost of(const cpu_device::InstructionProfile& instruction) const;
  Cost of_spill() const;  // The mean of a spilled register's store and load.

 private:
  struct Buffer {
    double bytes = 0;
    double block_bytes = 0;                    // What one block moves between it and L1.
    std::uint64_t lowest = ~std::uint64_t{0};  // Of the addresses of its atomics.
    std::uint64_t highest = 0;
    double l2_share = 1;    // Of those, what no neighbour on the multiprocessor has fetched already.
    double dram_share = 1;  // Of those, what L2 lacks.
    double cold_share = 1;  // How often a miss in L1 has to wait for device memory.
  };

  void add_shared(Cost& cost, const cpu_device::InstructionProfile& instruction) const;
  void add_local(Cost& cost, double sectors, bool store) const;
  void add_global(Cost& cost, const cpu_device::InstructionProfile& instruction) const;
  double read_cycles(double sectors) const;
  double write_cycles(double sectors) const;

  const Gpu& gpu_;
  double multiprocessors_;
  double local_miss_share_;
  std::map<std::uint32_t, Buffer> buffers_;
};

}  // namespace warpgrade::model
