#pragma once

#include <vector>

#include "cpu_device/exec/op.hpp"
#include "cpu_device/memory/region.hpp"

namespace warpgrade::cpu_device {

// Lanes of a warp that are at the same basic block.
struct Path {
  u32 basic_block = 0;
  Mask lanes = 0;
};

// A cp.async that has not been waited for.
struct PendingCopy {
  const Instruction* instruction;
  Region* region;
  Mask lanes;
  Row offsets;
  Row groups;  // How many groups each lane had committed before it.
};

struct Warp {
  Row* rows = nullptr;
  Mask active = 0;  // The lanes that execute the current instruction.
  Mask live = 0;    // Those that have not left the kernel.
  u32 first_thread = 0;
  Block* block = nullptr;
  bool polled = false;        // It has read something that it may be waiting for.
  bool awaits_phase = false;  // Of an mbarrier, which only other warps can complete.
  u32 polling_rounds = 0;

  std::vector<Path> ready;       // Lowest basic block last.
  std::vector<Path> converging;  // At a warp-wide instruction whose other lanes are missing.
  std::vector<Path> yielded;     // In a loop that polls.
  std::array<std::vector<u32>, warp_size> call_stacks;
  Row stack_bytes{};  // The least that the calls under way would take on a GPU.
  std::vector<PendingCopy> pending_copies;
  Row committed_groups{};
  std::array<Mask, unset_slots> set_lanes{};  // By Value::unset_slot.
  std::array<u32, 32> last_addresses{};       // Of lane 0, by Op::site. Only for prefetching.

  void make_ready(Path path) {
    if (!ready.empty() && ready.back().basic_block <= path.basic_block) return insert_ready(path);
    ready.push_back(path);
  }
  void insert_ready(Path path);

  Row& operand(const Op& op, std::size_t index) const {
    return *reinterpret_cast<Row*>(reinterpret_cast<std::byte*>(rows) + op.places[index]);
  }
  u64 read(Value value, u32 lane) const {
    return rows[value.row][lane] | (value.wide ? u64{rows[value.row + 1][lane]} << 32 : 0);
  }
  void write_all(Value value, Mask lanes, u64 bits) {
    if (lanes != all_lanes) {
      for (const u32 lane : Lanes(lanes)) write(value, lane, bits);
      return;
    }
    for (u32 word = 0; word < (value.wide ? 2 : 1); ++word) {
#pragma GCC unroll 32
      for (u32& each : rows[value.row + word]) each = static_cast<u32>(bits >> 32 * word);
    }
  }
  void write(Value value, u32 lane, u64 bits) {
    rows[value.row][lane] = static_cast<u32>(bits);
    if (value.wide) rows[value.row + 1][lane] = static_cast<u32>(bits >> 32);
  }
};

}  // namespace warpgrade::cpu_device
