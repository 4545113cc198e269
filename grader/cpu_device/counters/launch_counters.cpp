#include "cpu_device/counters/launch_counters.hpp"

#include <algorithm>

namespace warpgrade::cpu_device {
namespace {

void add_traffic(Traffic& sum, const Traffic& other) {
  sum.space = leading_space(sum.space, other.space);
  if (other.buffer > sum.buffer) {
    sum.buffer = other.buffer;
    sum.buffer_bytes = other.buffer_bytes;
    sum.on_host = other.on_host;
  }
  if (other.example.block < sum.example.block) sum.example = other.example;
  sum.lowest = std::min(sum.lowest, other.lowest);
  sum.highest = std::max(sum.highest, other.highest);
  for (const auto count : Traffic::sums) sum.*count += other.*count;
  sum.warps_involved += other.warps_involved;
}

}  // namespace

LaunchCounters& LaunchCounters::operator+=(const LaunchCounters& other) {
  basic_blocks.resize(other.basic_blocks.size());
  instructions.resize(other.instructions.size());
  for (std::size_t i = 0; i < basic_blocks.size(); ++i) {
    basic_blocks[i].warps += other.basic_blocks[i].warps;
    basic_blocks[i].threads += other.basic_blocks[i].threads;
    basic_blocks[i].warps_with_traffic += other.basic_blocks[i].warps_with_traffic;
  }
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    instructions[i].skipped_threads += other.instructions[i].skipped_threads;
    instructions[i].shared_threads += other.instructions[i].shared_threads;
    instructions[i].local_threads += other.instructions[i].local_threads;
  }
  blocks += other.blocks;
  cut_short |= other.cut_short;
  traffic.resize(std::max(traffic.size(), other.traffic.size()));
  for (std::size_t i = 0; i < other.traffic.size(); ++i) add_traffic(traffic[i], other.traffic[i]);
  lightest_block = std::min(lightest_block, other.lightest_block);
  heaviest_block = std::max(heaviest_block, other.heaviest_block);
  all_blocks += other.all_blocks;
  return *this;
}

}  // namespace warpgrade::cpu_device
