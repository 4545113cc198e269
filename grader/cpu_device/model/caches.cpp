#include "cpu_device/model/caches.hpp"

#include <algorithm>
#include <cmath>

namespace warpgrade::model {
namespace {

struct Buffer {
  double bytes = 0;
  double block_bytes = 0;  // What one block moves between it and L1.
  std::uint8_t block_axes = 0;
  std::uint64_t lowest = ~std::uint64_t{0};  // Of the addresses of its atomics.
  std::uint64_t highest = 0;

  double grid_bytes = 0;     // Distinct ones, of the whole launch,
  double wave_bytes = 0;     // and of the blocks that run side by side.
  double parts_in_wave = 1;  // The groups of those blocks that each have data of their own.
  double passes = 1;         // How often a block goes over its part.
};

std::map<std::uint32_t, Buffer> buffers_of(const LaunchProfile& launch) {
  std::map<std::uint32_t, Buffer> buffers;
  for (const InstructionProfile& instruction : launch.instructions) {
    const Traffic& traffic = instruction.traffic;
    if (traffic.space != Space::global) continue;
    Buffer& buffer = buffers[traffic.buffer];
    buffer.bytes = std::max(sector_bytes, static_cast<double>(traffic.buffer_bytes));
    buffer.block_bytes += sector_bytes * ratio_of(sectors_past_l1(instruction), launch.blocks_executed);
    buffer.block_axes |= traffic.block_axes;
    buffer.lowest = std::min(buffer.lowest, traffic.lowest);
    buffer.highest = std::max(buffer.highest, traffic.highest);
  }
  return buffers;
}

// Blocks start in the order of their numbers, and those that differ only in parts of blockIdx on which the
// addresses do not depend touch the same data.
void find_footprints(const LaunchProfile& launch, const Occupancy& occupancy, Buffer& buffer) {
  if (buffer.block_bytes == 0) return;
  double left = std::min(occupancy.blocks, occupancy.multiprocessors * occupancy.resident);
  double parts_in_wave = 1;
  double parts_in_grid = 1;
  for (std::size_t axis = 0; axis < launch.grid.size(); ++axis) {
    const double side = launch.grid.at(axis);
    if ((buffer.block_axes >> axis & 1) != 0) {
      parts_in_wave *= std::clamp(left, 1.0, side);
      parts_in_grid *= side;
    }
    left /= side;
  }
  buffer.grid_bytes = std::min(buffer.bytes, buffer.block_bytes * parts_in_grid);
  double share = parts_in_wave / parts_in_grid;
  // A kernel may work out its row and column from one number. A wave is then taken to be a square of tiles.
  const double sharers = std::min(buffer.block_bytes, buffer.bytes) * parts_in_grid / buffer.grid_bytes;
  constexpr double most_sharers_without_tiles = 2;  // Neighbours in a line overlap that much.
  if (parts_in_grid == occupancy.blocks && sharers > most_sharers_without_tiles) {
    share = std::min(std::sqrt(share), share * sharers);
    parts_in_wave = std::max(1.0, share * parts_in_grid / sharers);
  }
  buffer.wave_bytes = share * buffer.grid_bytes;
  buffer.parts_in_wave = parts_in_wave;
  buffer.passes = std::max(1.0, buffer.block_bytes * parts_in_wave / buffer.wave_bytes);
}

// A multiprocessor's blocks are a random few of the wave. Those that use one part all share it, if it stays
// in L1. Otherwise they overlap as random parts of the buffer would.
double unshared_in_l1(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                      const Buffer& buffer) {
  const auto distinct_among = [&](double parts) {
    return parts * (1 - std::pow(1 - 1 / parts, occupancy.resident));
  };
  const double l1_bytes = gpu.shared_bytes - occupancy.resident * launch.shared_bytes;
  const double in_wave = distinct_among(buffer.parts_in_wave);
  const bool stays = buffer.wave_bytes / buffer.parts_in_wave * in_wave < l1_bytes;
  return (stays ? in_wave : distinct_among(std::max(1.0, buffer.bytes / buffer.block_bytes))) /
         occupancy.resident;
}

// Data is kept until about as much other data has passed as L2 holds.
double share_lost(const Gpu& gpu, double passing_bytes) {
  return 1 - 1 / (1 + std::pow(passing_bytes / gpu.l2_bytes, 3));
}

}  // namespace

bool bypasses_l1(const InstructionProfile& instruction) {
  return instruction.form.skips_l1 || instruction.form.has("volatile gpu");
}

std::uint64_t sectors_past_l1(const InstructionProfile& instruction) {
  const bool all = is_store(instruction) || is_atomic(instruction) || bypasses_l1(instruction);
  return all ? instruction.traffic.sectors : instruction.traffic.new_sectors;
}

std::map<std::uint32_t, BufferReuse> reuse_of_buffers(const Gpu& gpu, const LaunchProfile& launch,
                                                      const Occupancy& occupancy,
                                                      const L2Contents& contents) {
  std::map<std::uint32_t, Buffer> buffers = buffers_of(launch);
  double grid_bytes = 0;
  double wave_bytes = 0;
  for (auto& [id, buffer] : buffers) {
    find_footprints(launch, occupancy, buffer);
    grid_bytes += buffer.grid_bytes;
    wave_bytes += buffer.wave_bytes;
  }
  const auto lost_after = [&](double passing_bytes) { return share_lost(gpu, passing_bytes); };
  // A measurement empties L2 by writing, and about half of what it leaves is written back to make room.
  const double written_back = std::min(1.0, gpu.l2_bytes / 2 / std::max(grid_bytes, 1.0));
  const double waves = std::max(occupancy.blocks / gpu.multiprocessors / occupancy.resident, 1.0);

  std::map<std::uint32_t, BufferReuse> all;
  for (const auto& [id, buffer] : buffers) {
    BufferReuse& reuse = all[id];
    reuse.atomic_span_bytes = static_cast<double>(buffer.highest - std::min(buffer.lowest, buffer.highest));
    if (buffer.block_bytes == 0) continue;
    reuse.l2_share = unshared_in_l1(gpu, launch, occupancy, buffer);

    // The blocks of a wave share what L2 fetches. The next wave finds what it has kept, and so does a block
    // that comes back to its data.
    double between_passes = 0;
    for (const auto& [other_id, other] : buffers)
      between_passes += other.wave_bytes * std::min(1.0, other.passes / buffer.passes);
    // Only the first of repeated launches depends on what came before.
    const double held = contents.contains(id) ? std::min(1.0, contents.at(id) / buffer.grid_bytes) : 0;
    const double cold_share = (1 - held) / static_cast<double>(std::max<std::uint64_t>(launch.launches, 1));
    const double in_all_waves = buffer.wave_bytes * waves;
    const double dram_bytes = buffer.grid_bytes * std::lerp(lost_after(grid_bytes), 1.0, cold_share) +
                              std::max(in_all_waves - buffer.grid_bytes, 0.0) * lost_after(wave_bytes) +
                              in_all_waves * (buffer.passes - 1) * lost_after(between_passes);
    const double moved_bytes = buffer.block_bytes * occupancy.blocks;
    reuse.dram_share = (dram_bytes + cold_share * written_back * buffer.grid_bytes) / moved_bytes;
    // Blocks that are in step all wait for the first of them. Later waves start less together.
    const double asked_bytes = in_all_waves * buffer.passes;
    reuse.cold_share = std::min(1.0, dram_bytes / asked_bytes) *
                       std::pow(std::max(1.0, moved_bytes / asked_bytes),
                                -gpu.leader_exponent * (1 - 1 / occupancy.waves()));
  }
  return all;
}

L2Contents contents_after(const Gpu& gpu, const LaunchProfile& launch, const Occupancy& occupancy,
                          L2Contents contents) {
  double passing_bytes = 0;
  for (auto& [id, buffer] : buffers_of(launch)) {
    find_footprints(launch, occupancy, buffer);
    passing_bytes += buffer.grid_bytes;
    contents[id] = std::max(contents[id], buffer.grid_bytes);
  }
  for (auto& [id, bytes] : contents) bytes *= 1 - share_lost(gpu, passing_bytes);
  return contents;
}

}  // namespace warpgrade::model
