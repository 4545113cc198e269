#include <algorithm>

#include "cpu_device/decode/decoder.hpp"

namespace warpgrade::cpu_device {
namespace {

// The instructions that can run after the one at `index`.
std::vector<u32> followers_of(const Instruction& instruction, u32 index) {
  std::vector<u32> followers = instruction.targets;
  const bool falls_through = instruction.flow() == Flow::next || instruction.flow() == Flow::barrier ||
                             instruction.flow() == Flow::call || instruction.guard;
  if (falls_through) followers.push_back(index + 1);
  return followers;
}

// For each instruction that begins a basic block, the last one of that basic block.
std::vector<u32> find_basic_block_ends(const std::vector<Instruction>& instructions) {
  std::vector<bool> begins(instructions.size() + 1);
  for (u32 i = 0; i < instructions.size(); ++i) {
    for (const u32 target : instructions[i].targets) begins[target] = true;
    if (instructions[i].flow() != Flow::next) begins[i + 1] = true;
  }
  // Only a whole warp gets past a tensor instruction, so the rest of its basic block has nobody to wait for.
  bool is_whole = false;
  for (u32 i = 0; i < instructions.size(); ++i) {
    const Instruction& instruction = instructions[i];
    is_whole &= !begins[i];
    if (!instruction.is_collective()) continue;
    const bool needs_whole = instruction.needs_whole_warp() && !instruction.guard;
    if (!needs_whole || !is_whole) begins[i] = true;
    if (!needs_whole) begins[i + 1] = true;
    is_whole = needs_whole;
  }
  std::vector<u32> ends(instructions.size());
  for (u32 i = instructions.size(); i-- > 0;) ends[i] = begins[i + 1] ? i : ends[i + 1];
  return ends;
}

// Reverse post-order: both arms of a branch come before the place where they meet, wherever the compiler put
// them. Visiting later code first keeps the compiler's order otherwise.
std::vector<u32> order_basic_blocks(const std::vector<Instruction>& instructions,
                                    const std::vector<u32>& ends) {
  std::vector<u32> order;
  std::vector<bool> seen(instructions.size());
  std::vector<std::pair<u32, std::vector<u32>>> stack;
  const auto enter = [&](u32 first) {
    seen[first] = true;
    stack.emplace_back(first, followers_of(instructions[ends[first]], ends[first]));
    std::ranges::sort(stack.back().second);
  };
  enter(0);
  while (!stack.empty()) {
    auto& [first, followers] = stack.back();
    if (followers.empty()) {
      order.push_back(first);
      stack.pop_back();
      continue;
    }
    const u32 follower = followers.back();
    followers.pop_back();
    if (!seen[follower]) enter(follower);
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

u32 append_basic_blocks(Kernel& kernel, std::vector<Instruction> instructions) {
  const std::vector<u32> ends = find_basic_block_ends(instructions);
  const std::vector<u32> order = order_basic_blocks(instructions, ends);
  const u32 entry = kernel.basic_blocks.size();
  std::vector<u32> basic_block_at(instructions.size() + 1);
  for (u32 i = 0; i < order.size(); ++i) basic_block_at[order[i]] = entry + i;

  for (const u32 first : order) {
    Instruction& last = instructions[ends[first]];
    for (u32& target : last.targets) target = basic_block_at[target];
    const u32 count = ends[first] - first + 1;
    BasicBlock basic_block{.first = static_cast<u32>(kernel.instructions.size()),
                           .count = count,
                           .straight = last.flow() == Flow::next ? count : count - 1,
                           .next = basic_block_at[ends[first] + 1],
                           .negated = last.guard_negated,
                           .collective = instructions[first].is_collective(),
                           .flow = last.flow()};
    if (last.flow() == Flow::branch) (last.guard ? basic_block.taken : basic_block.next) = last.targets[0];
    if (last.flow() == Flow::branch && !last.guard) basic_block.flow = Flow::next;
    kernel.basic_blocks.push_back(basic_block);
    for (u32 i = first; i <= ends[first]; ++i) kernel.instructions.push_back(std::move(instructions[i]));
  }
  return entry;
}

std::vector<u32> successors_of(const Kernel& kernel, const BasicBlock& basic_block) {
  switch (basic_block.flow) {
    case Flow::branch: return {basic_block.taken, basic_block.next};
    case Flow::table: return kernel.instructions[basic_block.first + basic_block.straight].targets;
    case Flow::return_:
    case Flow::exit: return {};
    default: return {basic_block.next};
  }
}

bool is_in_loop(const Kernel& kernel, u32 index) {
  for (u32 later = index; later < kernel.basic_blocks.size(); ++later) {
    for (const u32 target : successors_of(kernel, kernel.basic_blocks[later])) {
      if (target <= index) return true;
    }
  }
  return false;
}

}  // namespace warpgrade::cpu_device
