#include <algorithm>
#include <map>
#include <optional>

#include "cpu_device/counters/machine_code.hpp"

namespace warpgrade::cpu_device {
namespace {

// ptxas turns a branch over at most this many instructions into guards, which lets later loads move up.
constexpr u32 longest_guarded_run = 12;

// For each instruction, the number of its stretch.
std::vector<u32> number_stretches(const Kernel& kernel) {
  std::vector<u32> numbers(kernel.instructions.size() + 1);
  for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
    const BasicBlock& basic_block = kernel.basic_blocks[index];
    const u32 end = basic_block.first + basic_block.count;
    if (basic_block.flow == Flow::barrier) continue;
    if (basic_block.flow != Flow::next && basic_block.flow != Flow::branch) {
      numbers[end] = 1;
      continue;
    }
    for (const u32 target :
         {basic_block.next, basic_block.flow == Flow::branch ? basic_block.taken : basic_block.next}) {
      const u32 landing = kernel.basic_blocks[target].first;
      if (target <= index || landing > end + longest_guarded_run) numbers[end] = numbers[landing] = 1;
    }
  }
  for (std::size_t i = 1; i < numbers.size(); ++i) numbers[i] += numbers[i - 1];
  return numbers;
}

bool waits_for_newest_copies(const Kernel& kernel, const Instruction& instruction) {
  if (instruction.form.has("wait_all test_wait")) return true;
  return instruction.form.has("wait_group") && !instruction.arguments.empty() &&
         kernel.is_zero(instruction.arguments[0]);
}

u8 batches_in_flight(const Kernel& kernel) {
  // The count is the student's, and must fit a byte. No real pipeline is deeper.
  constexpr u64 most = 16;
  u64 left_pending = 0;
  for (const Instruction& it : kernel.instructions) {
    if (it.form.has("wait_group") && !it.arguments.empty())
      left_pending = std::max(left_pending, kernel.constant_in(it.arguments[0]).value_or(0));
    if (it.form.has("test_wait")) left_pending = std::max<u64>(left_pending, 1);
  }
  return std::min(left_pending + 1, most);
}

// A load stays behind a store unless the compiler can tell their addresses apart.
bool may_overlap(const Instruction& load, const Instruction& store) {
  if (load.form.non_coherent) return false;
  return load.arguments[0].id != store.arguments[0].id || load.offset[0] == store.offset[0];
}

// For each row or virtual register, a bit for each part of blockIdx that goes into it.
class BlockAxes {
 public:
  explicit BlockAxes(const Kernel& kernel) : of_register_(kernel.virtual_registers) {
    for (const auto& [row, which] : kernel.specials) {
      if (which >= Special::block_x && which <= Special::block_z)
        of_row_[row] = 1 << (static_cast<int>(which) - static_cast<int>(Special::block_x));
    }
    for (bool changed = true; std::exchange(changed, false);) {
      for (const Instruction& instruction : kernel.instructions) {
        u8 axes = may_read_anything(instruction) ? all_axes : 0;
        for (const Value& argument : instruction.arguments) axes |= of(argument);
        for (const Value& result : instruction.results) {
          changed |= (axes & ~of_register_[result.id]) != 0;
          of_register_[result.id] |= axes;
        }
      }
    }
  }

  u8 of_address(const Instruction& access) const {
    if (access.form.is(Opcode::tex)) return all_axes;
    return of(access.arguments[access.touch() == Touch::async_write ? 1 : 0]);
  }

  u8 of(const Value& value) const {
    const auto special = of_row_.find(value.row);
    return special != of_row_.end() ? special->second : of_register_[value.id];
  }

 private:
  static constexpr u8 all_axes = 7;

  // Such as the number of a tile that one thread has drawn for its block.
  static bool may_read_anything(const Instruction& it) {
    const bool goes_by_address =
        it.space == Space::global || it.space == Space::constant || it.space == Space::param;
    return it.touch() == Touch::atomic || (it.touch() == Touch::read && !goes_by_address);
  }

  std::vector<u8> of_register_;
  std::map<u32, u8> of_row_;
};

}  // namespace

void add_dependencies(const Kernel& kernel, const std::vector<u32>& executed,
                      std::vector<InstructionProfile>& profiles) {
  const std::vector<u32> stretches = number_stretches(kernel);
  const std::vector<JoinedAccess> joined = join_shared_accesses(kernel);
  const BlockAxes axes(kernel);
  const u8 batches = batches_in_flight(kernel);
  // The two arms of a branch may both write a register, so two writers are kept.
  std::map<std::pair<u32, u32>, std::array<u32, 2>> writers;
  std::map<Space, u32> last_stores;
  std::optional<u32> last_copy;

  for (u32 at = 0; at < executed.size(); ++at) {
    const u32 index = executed[at];
    const Instruction& instruction = kernel.instructions[index];
    std::vector<u32>& inputs = profiles[at].inputs;
    const auto read = [&](const Value& value) {
      const auto found = writers.find({value.id, value.row});
      if (found != writers.end()) inputs.insert(inputs.end(), found->second.begin(), found->second.end());
    };
    if (profiles[at].traffic.space == Space::global)
      profiles[at].traffic.block_axes = axes.of_address(instruction);
    std::ranges::for_each(instruction.arguments, read);
    if (instruction.guard) read(*instruction.guard);

    if (joined[index].bytes != 0 && joined[index].leader != index)
      inputs.push_back(at - (index - joined[index].leader));
    if (last_copy && waits_for_newest_copies(kernel, instruction)) inputs.push_back(*last_copy);
    const auto store = last_stores.find(instruction.space);
    if (instruction.touch() == Touch::read && store != last_stores.end() &&
        may_overlap(instruction, kernel.instructions[executed[store->second]]))
      inputs.push_back(store->second);
    std::ranges::sort(inputs);
    inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());

    if (instruction.touch() == Touch::write) last_stores[instruction.space] = at;
    if (instruction.touch() == Touch::async_write) {
      last_copy = at;
      profiles[at].traffic.batches_in_flight = batches;
    }
    for (const Value& result : instruction.results) {
      auto& both = writers.try_emplace({result.id, result.row}, std::array{at, at}).first->second;
      both = {both[1], at};
    }
    profiles[at].ends_stretch = at + 1 == executed.size() || stretches[index] != stretches[executed[at + 1]];
  }
}

}  // namespace warpgrade::cpu_device
