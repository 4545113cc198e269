#include <algorithm>
#include <queue>

#include "cpu_device/decode/decoder.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u32 nowhere = ~u32{0};

struct Lifetime {
  u32 begin = nowhere;  // Instruction indices, inclusive.
  u32 end = 0;
  bool wide = false;
  bool undefined = false;
  bool read = false;
  u32 row = 0;
  std::vector<u32> written_in;  // Basic blocks that surely write it, ascending.
  std::vector<u32> needed_by;   // Basic blocks that it is live on entry to, still to be followed back.

  void include(u32 instruction) {
    begin = std::min(begin, instruction);
    end = std::max(end, instruction);
  }
};

template <class Visit>
void for_each_register(Instruction& instruction, Visit visit) {
  if (instruction.guard && instruction.guard->row == 0) visit(*instruction.guard, false);
  for (Value& value : instruction.arguments) {
    if (value.row == 0) visit(value, false);
  }
  for (Value& value : instruction.results) visit(value, true);
}

std::vector<Lifetime> find_mentions(Kernel& kernel, u32 first_basic_block, u32 end_basic_block) {
  std::vector<Lifetime> lifetimes(kernel.virtual_registers);
  for (u32 index = first_basic_block; index < end_basic_block; ++index) {
    const BasicBlock& basic_block = kernel.basic_blocks[index];
    for (u32 i = basic_block.first; i < basic_block.first + basic_block.count; ++i) {
      Instruction& instruction = kernel.instructions[i];
      for_each_register(instruction, [&](const Value& value, bool is_result) {
        Lifetime& lifetime = lifetimes[value.id];
        lifetime.include(i);
        lifetime.wide = value.wide;
        lifetime.read |= !is_result;
        if (!lifetime.written_in.empty() && lifetime.written_in.back() == index) return;
        if (!is_result) lifetime.needed_by.push_back(index);
        if (is_result && !instruction.guard) lifetime.written_in.push_back(index);
      });
    }
  }
  return lifetimes;
}

void extend_lifetimes(const Kernel& kernel, u32 first_basic_block, u32 end_basic_block,
                      std::vector<Lifetime>& lifetimes) {
  std::vector<std::vector<u32>> predecessors(end_basic_block);
  for (u32 index = first_basic_block; index < end_basic_block; ++index) {
    for (const u32 successor : successors_of(kernel, kernel.basic_blocks[index]))
      predecessors[successor].push_back(index);
  }
  std::vector<const Lifetime*> visited_by(end_basic_block);
  for (Lifetime& lifetime : lifetimes) {
    while (!lifetime.needed_by.empty()) {
      const u32 index = lifetime.needed_by.back();
      lifetime.needed_by.pop_back();
      if (std::exchange(visited_by[index], &lifetime) == &lifetime) continue;
      lifetime.include(kernel.basic_blocks[index].first);
      lifetime.undefined |= index == first_basic_block;
      for (const u32 before : predecessors[index]) {
        lifetime.include(kernel.basic_blocks[before].first + kernel.basic_blocks[before].count - 1);
        if (!std::ranges::binary_search(lifetime.written_in, before)) lifetime.needed_by.push_back(before);
      }
    }
  }
}

void assign_rows(Kernel& kernel, std::vector<Lifetime>& lifetimes) {
  std::vector<std::pair<u32, Lifetime*>> by_begin;
  for (Lifetime& lifetime : lifetimes) {
    if (lifetime.begin != nowhere) by_begin.emplace_back(lifetime.begin, &lifetime);
  }
  std::ranges::sort(by_begin);
  std::priority_queue<std::pair<u32, Lifetime*>, decltype(by_begin), std::greater<>> by_end;
  std::array<std::vector<u32>, 2> free_rows;
  for (const auto& [begin, lifetime] : by_begin) {
    for (; !by_end.empty() && by_end.top().first < begin; by_end.pop()) {
      free_rows[by_end.top().second->wide ? 1 : 0].push_back(by_end.top().second->row);
    }
    std::vector<u32>& available = free_rows[lifetime->wide ? 1 : 0];
    if (available.empty())
      available.push_back(std::exchange(kernel.rows, kernel.rows + (lifetime->wide ? 2 : 1)));
    lifetime->row = available.back();
    available.pop_back();
    by_end.emplace(lifetime->end, lifetime);
    if (lifetime->undefined) kernel.undefined_rows.push_back(lifetime->row);
    if (lifetime->undefined && lifetime->wide) kernel.undefined_rows.push_back(lifetime->row + 1);
  }
}

}  // namespace

void allocate_rows(Kernel& kernel, u32 first_basic_block, u32 end_basic_block) {
  std::vector<Lifetime> lifetimes = find_mentions(kernel, first_basic_block, end_basic_block);
  extend_lifetimes(kernel, first_basic_block, end_basic_block, lifetimes);
  assign_rows(kernel, lifetimes);
  kernel.live_until.resize(kernel.virtual_registers);
  for (u32 i = kernel.basic_blocks[first_basic_block].first; i < kernel.instructions.size(); ++i) {
    for_each_register(kernel.instructions[i], [&](Value& value, bool is_result) {
      value.row = lifetimes[value.id].row;
      kernel.live_until[value.id] = lifetimes[value.id].end;
      value.may_be_unset = lifetimes[value.id].undefined;
      kernel.instructions[i].is_result_used |= is_result && lifetimes[value.id].read;
    });
  }
}

}  // namespace warpgrade::cpu_device
