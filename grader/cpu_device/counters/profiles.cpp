#include "cpu_device/counters/profiles.hpp"

#include "cpu_device/counters/work.hpp"

namespace warpgrade::cpu_device {
namespace {

// Past this many, the launches of a kernel share a profile whatever their shapes.
constexpr std::size_t most_profiles = 256;

std::vector<InstructionProfile> profile_instructions(const Kernel& kernel, const Tally& tally) {
  std::vector<InstructionProfile> profiles;
  for (u32 index = 0; index < tally.segments.size(); ++index) {
    const Segment& segment = kernel.segments[index];
    const Tally::SegmentCounts& counts = tally.segments[index];
    for (u32 i = segment.first; counts.warps != 0 && i < segment.first + segment.count; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      profiles.push_back({.opcode = std::string(instruction.opcode),
                          .where = kernel.locations[instruction.location],
                          .warps = counts.warps,
                          .threads = counts.threads - tally.instructions[i].skipped_threads});
    }
  }
  return profiles;
}

}  // namespace

void Profiles::add(const Launch& launch, const Tally& tally) {
  const Kernel& kernel = *launch.kernel;
  std::tuple key(&kernel, launch.grid, launch.block, launch.dynamic_shared_bytes, launch.stream);
  if (entries_.size() >= most_profiles && !index_.contains(key)) key = {&kernel, {}, {}, 0, 0};
  const auto [known, added] = index_.try_emplace(key, entries_.size());
  if (added) {
    entries_.push_back({&kernel,
                        {.kernel = kernel.name,
                         .grid = launch.grid,
                         .block = launch.block,
                         .shared_bytes = kernel.static_shared_bytes + launch.dynamic_shared_bytes,
                         .local_bytes = kernel.local_bytes,
                         .stream = launch.stream}});
  }
  Entry& entry = entries_[known->second];
  ++entry.profile.launches;
  entry.profile.blocks_launched += launch.blocks();
  entry.tally += tally;
}

std::vector<LaunchProfile> Profiles::take() {
  std::vector<LaunchProfile> profiles;
  for (auto& [kernel, profile, tally] : entries_) {
    profile.blocks_executed = tally.blocks;
    profile.work = work_of(*kernel, tally);
    profile.instructions = profile_instructions(*kernel, tally);
    profiles.push_back(std::move(profile));
  }
  *this = {};
  return profiles;
}

}  // namespace warpgrade::cpu_device
