#pragma once

#include <string_view>

#include "cpu_device/model/gpu.hpp"
#include "cpu_device/model/vocabulary.hpp"

namespace warpgrade::model {

// How the blocks of one launch spread over the GPU.
struct Occupancy {
  double blocks = 0;
  double warps_per_block = 0;
  double multiprocessors = 0;  // Those that get a block.
  double queue = 0;            // Blocks on the busiest multiprocessor.
  double resident = 0;         // Those of them that run at once.
  std::string_view limit;      // What keeps more from being resident, in words.
  bool underfilled = false;    // There is room for more blocks than the grid has.

  double waves() const { return queue / resident; }
};

Occupancy occupancy_of(const Gpu& gpu, const LaunchProfile& launch, int registers);

}  // namespace warpgrade::model
