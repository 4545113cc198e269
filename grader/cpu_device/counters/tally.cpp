#include "cpu_device/counters/tally.hpp"

namespace warpgrade::cpu_device {

Tally& Tally::operator+=(const Tally& other) {
  segments.resize(other.segments.size());
  instructions.resize(other.instructions.size());
  for (std::size_t i = 0; i < segments.size(); ++i) {
    segments[i].warps += other.segments[i].warps;
    segments[i].threads += other.segments[i].threads;
  }
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    instructions[i].skipped_threads += other.instructions[i].skipped_threads;
    instructions[i].shared_threads += other.instructions[i].shared_threads;
    instructions[i].local_threads += other.instructions[i].local_threads;
  }
  blocks += other.blocks;
  return *this;
}

}  // namespace warpgrade::cpu_device
