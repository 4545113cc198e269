#include "cpu_device/counters/profiles.hpp"

#include <algorithm>
#include <random>

#include "cpu_device/counters/machine_code.hpp"
#include "cpu_device/counters/work.hpp"

namespace warpgrade::cpu_device {
namespace {

// Past this many, the launches of a kernel share a profile whatever their shapes.
constexpr std::size_t most_profiles = 256;
// Of later launches with one profile, ever fewer give a block to the sample.
constexpr u64 launches_always_sampled = 4;
// How much longer the instructions of a kernel with tensor operations take to execute, on average.
constexpr u64 tensor_effort = 16;

std::vector<InstructionProfile> profile_instructions(const Kernel& kernel, const Tally& tally) {
  std::vector<InstructionProfile> profiles;
  std::vector<u32> executed;
  for (u32 index = 0; index < tally.segments.size(); ++index) {
    const Segment& segment = kernel.segments[index];
    const Tally::SegmentCounts& counts = tally.segments[index];
    for (u32 i = segment.first; counts.warps != 0 && i < segment.first + segment.count; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      profiles.push_back({.opcode = std::string(instruction.opcode),
                          .where = kernel.locations[instruction.location],
                          .warps = counts.warps,
                          .threads = counts.threads - tally.instructions[i].skipped_threads});
      executed.push_back(i);
    }
  }
  if (tally.traffic.empty()) return profiles;
  for (std::size_t at = 0; at < executed.size(); ++at) profiles[at].traffic = tally.traffic[executed[at]];
  add_dependencies(kernel, executed, profiles);
  return profiles;
}

}  // namespace

Profiles::Entry& Profiles::entry_for(const Launch& launch) {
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
  return entries_[known->second];
}

std::optional<Sampling> Profiles::sampling_for(const Launch& launch, const CaseOptions& options) {
  if (!options.sampling) return {};
  Sampling sampling = *options.sampling;
  std::mt19937_64 random(sampling.seed + launches_);
  sampling.seed = random();
  sampling.completion_allowance -= std::min(sampling.completion_allowance, instructions_of_full_launches_);
  if (std::ranges::any_of(launch.kernel->instructions,
                          [](const Instruction& it) { return it.tensor != nullptr; })) {
    sampling.instructions /= tensor_effort;
    sampling.completion_allowance /= tensor_effort;
  }

  const Entry& entry = entry_for(launch);
  const u64 earlier = entry.profile.launches;
  if (earlier == 0) return sampling;
  const bool complete = entry.tally.blocks == entry.profile.blocks_launched && !entry.tally.cut_short;
  if (complete && entry.instructions / earlier <= sampling.completion_allowance) return sampling;

  const bool affordable =
      !entry.tally.cut_short && entry.instructions < options.sampling->completion_allowance + sampling.enough;
  sampling.blocks = affordable && random() % earlier < launches_always_sampled ? 1 : 0;
  sampling.instructions = sampling.completion_allowance = 0;
  return sampling;
}

void Profiles::add(const Launch& launch, const LaunchResult& result) {
  Entry& entry = entry_for(launch);
  ++entry.profile.launches;
  entry.profile.blocks_launched += launch.blocks();
  entry.tally += result.tally;
  entry.instructions += result.instructions;
  ++launches_;
  if (result.tally.blocks == launch.blocks()) instructions_of_full_launches_ += result.instructions;
}

std::vector<LaunchProfile> Profiles::take() {
  std::vector<LaunchProfile> profiles;
  for (auto& [kernel, profile, tally, instructions] : entries_) {
    profile.blocks_executed = tally.blocks;
    profile.cut_short = tally.cut_short;
    profile.requests = tally.requests;
    profile.stored_bytes = tally.stored_bytes;
    profile.work = work_of(*kernel, tally);
    profile.instructions = profile_instructions(*kernel, tally);
    profiles.push_back(std::move(profile));
  }
  *this = {};
  return profiles;
}

}  // namespace warpgrade::cpu_device
