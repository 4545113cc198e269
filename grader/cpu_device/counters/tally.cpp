#include "cpu_device/counters/tally.hpp"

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
  sum.lowest = std::min(sum.lowest, other.lowest);
  sum.highest = std::max(sum.highest, other.highest);
  for (const auto count : Traffic::sums) sum.*count += other.*count;
  sum.warps_involved += other.warps_involved;
}

void add_spread(BlockSpread& sum, const BlockSpread& other) {
  sum.sum += other.sum;
  sum.sum_of_squares += other.sum_of_squares;
}

}  // namespace

void Tally::extrapolate_traffic_from(u64 counted_blocks) {
  if (counted_blocks == 0 || counted_blocks >= blocks) return;
  for (Traffic& counts : traffic) {
    for (const auto count : Traffic::sums) counts.*count = counts.*count * blocks / counted_blocks;
    counts.warps_involved = counts.warps_involved * blocks / counted_blocks;
  }
  const double scale = static_cast<double>(blocks) / static_cast<double>(counted_blocks);
  for (BlockSpread* spread : {&requests, &stored_bytes})
    *spread = {spread->sum * scale, spread->sum_of_squares * scale};
}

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
  cut_short |= other.cut_short;
  traffic.resize(std::max(traffic.size(), other.traffic.size()));
  for (std::size_t i = 0; i < other.traffic.size(); ++i) add_traffic(traffic[i], other.traffic[i]);
  add_spread(requests, other.requests);
  add_spread(stored_bytes, other.stored_bytes);
  return *this;
}

}  // namespace warpgrade::cpu_device
