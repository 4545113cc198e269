#pragma once

#include <cstdint>
#include <map>

#include "cpu_device/model/accesses.hpp"
#include "cpu_device/model/caches.hpp"
#include "cpu_device/model/cost.hpp"
#include "cpu_device/model/gpu.hpp"
#include "cpu_device/model/occupancy.hpp"

namespace warpgrade::model {

// Prices the loads, stores and atomics of one launch.
class MemoryCosts {
 public:
  MemoryCosts(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
              const L2Contents& in_l2);

  Cost of(const InstructionProfile& instruction) const;
  Cost of_spill() const;  // The mean of a spilled register's store and load.

 private:
  void add_shared(Cost& cost, const InstructionProfile& instruction) const;
  void add_local(Cost& cost, double sectors, bool store) const;
  void add_global(Cost& cost, const InstructionProfile& instruction) const;
  double read_cycles(double sectors) const;
  double write_cycles(double sectors) const;

  const Gpu& gpu_;
  double multiprocessors_;
  double local_miss_share_;
  std::map<std::uint32_t, BufferReuse> buffers_;
};

}  // namespace warpgrade::model
