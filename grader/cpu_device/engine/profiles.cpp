#include "cpu_device/engine/profiles.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "cpu_device/counters/machine_code.hpp"
#include "cpu_device/counters/work.hpp"

namespace warpgrade::cpu_device {
namespace {

// Past this many, the launches of a kernel share a profile whatever their shapes.
constexpr std::size_t most_profiles = 256;
// Of later launches with one profile, ever fewer give a block to the sample.
constexpr u64 launches_always_sampled = 4;
// Where all blocks run, one in this many has its traffic counted, within these bounds.
constexpr u64 blocks_per_counted_block = 128;
constexpr u64 fewest_counted_blocks = 2;
constexpr u64 most_counted_blocks = 256;
// How much longer the instructions of a kernel with tensor operations take to execute, on average.
constexpr u64 tensor_effort = 4;

// For an access that only uncounted blocks made: that of neighbouring lanes to neighbouring addresses.
Traffic assumed_traffic(const Instruction& instruction, const InstructionProfile& profile) {
  if (instruction.touch() == Touch::none || instruction.space == Space::param) return {};
  constexpr u64 sector_bytes = 32;
  constexpr u64 line_bytes = 128;
  const u64 bytes = profile.threads * moved_bytes(instruction);
  const u64 sectors = std::max(profile.warps, bytes / sector_bytes);
  const u64 lines = std::max(profile.warps, bytes / line_bytes);
  Traffic traffic{
      .space = instruction.space, .requests = profile.warps, .wavefronts = lines, .ideal_wavefronts = lines};
  if (traffic.space == Space::generic || instruction.touch() == Touch::async_write)
    traffic.space = Space::global;
  if (traffic.space != Space::global) return traffic;
  traffic.buffer_bytes = traffic.distinct_bytes = sectors * sector_bytes;
  traffic.sectors = traffic.new_sectors = sectors;
  traffic.cache_lines = lines;
  traffic.waiting_requests = profile.warps;
  return traffic;
}

// Each instruction's counted executions stand for all of its own, so idle and edge blocks distort nothing.
Traffic scaled_traffic(Traffic traffic, const LaunchCounters::BasicBlockCounts& counts) {
  const auto scale = [&](u64& count) {
    count = static_cast<u64>(__uint128_t{count} * counts.warps / counts.warps_with_traffic);
  };
  for (const auto sum : Traffic::sums) scale(traffic.*sum);
  scale(traffic.warps_involved);
  return traffic;
}

std::vector<InstructionProfile> profile_instructions(const Kernel& kernel, const LaunchCounters& counters) {
  std::vector<InstructionProfile> profiles;
  std::vector<u32> executed;
  const bool has_traffic =
      std::ranges::any_of(counters.basic_blocks, &LaunchCounters::BasicBlockCounts::warps_with_traffic);
  std::vector<Traffic> counted = counters.traffic;  // Empty if the counted blocks made no request.
  counted.resize(kernel.instructions.size());
  for (u32 index = 0; index < counters.basic_blocks.size(); ++index) {
    const BasicBlock& basic_block = kernel.basic_blocks[index];
    const LaunchCounters::BasicBlockCounts& counts = counters.basic_blocks[index];
    for (u32 i = basic_block.first; counts.warps != 0 && i < basic_block.first + basic_block.count; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      InstructionProfile profile{.opcode = std::string(instruction.text),
                                 .form = instruction.form,
                                 .where = kernel.locations[instruction.location],
                                 .warps = counts.warps,
                                 .threads = counts.threads - counters.instructions[i].skipped_threads};
      if (has_traffic) {
        profile.traffic = counts.warps_with_traffic > 0 ? scaled_traffic(counted[i], counts)
                                                        : assumed_traffic(instruction, profile);
      }
      profiles.push_back(std::move(profile));
      executed.push_back(i);
    }
  }
  if (has_traffic) add_dependencies(kernel, executed, profiles);
  return profiles;
}

std::vector<ProfiledArray> arrays_of(const Launch& launch, const DeviceMemory& memory) {
  const Kernel& kernel = *launch.kernel;
  std::vector<ProfiledArray> arrays;
  for (const SharedVariable& variable : kernel.shared_variables) {
    arrays.push_back({.space = Space::shared,
                      .buffer = static_cast<u32>(arrays.size()),
                      .name = variable.name,
                      .bytes = variable.dynamic ? launch.dynamic_shared_bytes : variable.bytes});
  }
  for (s32 index = 0; index < std::ssize(kernel.parameters); ++index) {
    const FrameSlot& slot = kernel.parameters[index];
    u64 address = 0;
    if (slot.bytes == sizeof address) std::memcpy(&address, &launch.parameters[slot.offset], sizeof address);
    if (const Allocation* buffer = memory.find(address))
      arrays.push_back({Space::global, static_cast<u32>(address >> 32), buffer->name, index, buffer->size});
  }
  return arrays;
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
                         .name = kernel.readable_name,
                         .grid = launch.grid,
                         .block = launch.block,
                         .shared_bytes = kernel.static_shared_bytes + launch.dynamic_shared_bytes,
                         .local_bytes = kernel.local_bytes,
                         .stream = launch.stream}});
  }
  return entries_[known->second];
}

BlockChoice Profiles::choice_for(const Launch& launch, const CaseOptions& options) {
  if (!options.sampling && !options.count_traffic) return {};
  const Entry& entry = entry_for(launch);
  const u64 earlier = entry.profile.launches;
  std::mt19937_64 random(options.seed + launches_);
  BlockChoice choice{.seed = random(), .sampling = options.sampling};
  const bool takes_part = earlier == 0 || random() % earlier < launches_always_sampled;
  if (!choice.sampling) {
    const u64 part =
        std::clamp(launch.blocks() / blocks_per_counted_block, fewest_counted_blocks, most_counted_blocks);
    choice.blocks_with_traffic = takes_part ? part : 0;
    return choice;
  }

  Sampling& sampling = *choice.sampling;
  sampling.completion_allowance -= std::min(sampling.completion_allowance, instructions_of_full_launches_);
  if (std::ranges::any_of(launch.kernel->instructions,
                          [](const Instruction& it) { return it.tensor != nullptr; })) {
    sampling.instructions /= tensor_effort;
    sampling.completion_allowance /= tensor_effort;
  }
  if (earlier == 0) return choice;
  const bool complete = entry.counters.blocks == entry.profile.blocks_launched;
  if (complete && entry.instructions / earlier <= sampling.completion_allowance) return choice;

  const bool affordable = entry.instructions < options.sampling->completion_allowance + sampling.enough;
  sampling.blocks = affordable && takes_part ? 1 : 0;
  sampling.instructions = sampling.completion_allowance = 0;
  return choice;
}

void Profiles::add(const Launch& launch, const LaunchResult& result, const DeviceMemory& memory) {
  Entry& entry = entry_for(launch);
  if (entry.profile.launches++ == 0) entry.profile.arrays = arrays_of(launch, memory);
  entry.profile.blocks_launched += launch.blocks();
  // Launches often swap their buffers. Taken together, the input and the output would seem to be one.
  LaunchCounters counters = result.counters;
  for (std::size_t i = 0; i < std::min(counters.traffic.size(), entry.counters.traffic.size()); ++i) {
    if (entry.counters.traffic[i].buffer != 0) counters.traffic[i].buffer = 0;
  }
  entry.counters += counters;
  entry.instructions += result.instructions;
  ++launches_;
  if (result.counters.blocks == launch.blocks()) instructions_of_full_launches_ += result.instructions;
}

std::vector<LaunchProfile> Profiles::take() {
  std::vector<LaunchProfile> profiles;
  for (auto& [kernel, profile, counters, instructions] : entries_) {
    profile.blocks_executed = counters.blocks;
    profile.cut_short = counters.cut_short;
    profile.draws_work = kernel->draws_work;
    profile.lightest_block = std::min(counters.lightest_block, counters.heaviest_block);
    profile.heaviest_block = counters.heaviest_block;
    profile.all_blocks = counters.all_blocks;
    profile.work = work_of(*kernel, counters);
    profile.instructions = profile_instructions(*kernel, counters);
    profiles.push_back(std::move(profile));
  }
  *this = {};
  return profiles;
}

}  // namespace warpgrade::cpu_device
