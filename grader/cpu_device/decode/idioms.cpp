#include <map>
#include <set>
#include <span>

#include "cpu_device/decode/decoder.hpp"

namespace warpgrade::cpu_device {
namespace {

// A compare-and-swap loop starts from a plain read, as the CUDA guide shows it. A stale value does no harm
// there, so that read counts as atomic.
void relax_guesses_for_swaps(Kernel& kernel) {
  std::set<u32> guesses;
  for (const Instruction& instruction : kernel.instructions) {
    if (instruction.touch() == Touch::atomic && instruction.form.has("cas"))
      guesses.insert(instruction.arguments[1].id);
  }
  for (std::size_t known = 0; std::exchange(known, guesses.size()) != guesses.size();) {
    for (Instruction& instruction : kernel.instructions) {
      if (instruction.results.size() != 1 || !guesses.contains(instruction.results[0].id)) continue;
      if (instruction.form.is(Opcode::mov)) guesses.insert(instruction.arguments[0].id);
      if (instruction.form.is(Opcode::ld))
        instruction.form.modifiers = instruction.form.modifiers | "relaxed";
    }
  }
}

bool reads(const Instruction& instruction, u32 id) {
  return (instruction.guard && instruction.guard->id == id) ||
         std::ranges::count(instruction.arguments, id, &Value::id) != 0;
}

// Follows a load's value through the arithmetic after it in its basic block. Gives the other instructions
// that use it there, or nothing if it may be used beyond.
std::optional<std::vector<Instruction*>> users_of(Kernel& kernel, const Instruction& load,
                                                  const BasicBlock& basic_block) {
  const u32 end = basic_block.first + basic_block.count;
  std::set<u32> derived;
  for (const Value& result : load.results) derived.insert(result.id);
  std::vector<Instruction*> users;
  for (Instruction& later : std::span(kernel.instructions).subspan(load.index + 1, end - load.index - 1)) {
    if (std::ranges::none_of(derived, [&](u32 id) { return reads(later, id); })) continue;
    if (later.form.properties().family != Family::scalar) {
      users.push_back(&later);
      continue;
    }
    for (const Value& result : later.results) derived.insert(result.id);
  }
  if (std::ranges::any_of(derived, [&](u32 id) { return kernel.live_until[id] >= end; })) return std::nullopt;
  return users;
}

bool is_idempotent_atomic(const Instruction& it) {
  return it.touch() == Touch::atomic && it.form.has("min max and or") && !it.is_result_used;
}

// Whether one arm of the branch is nothing but such atomics, and leads to the other.
bool only_skips_atomics(const Kernel& kernel, const BasicBlock& branch) {
  const auto is_detour = [&](u32 arm, u32 other) {
    const BasicBlock& detour = kernel.basic_blocks[arm];
    const std::span body = std::span(kernel.instructions).subspan(detour.first, detour.straight);
    const auto is_harmless = [&](const Instruction& it) {
      const auto stays_here = [&](Value result) {
        return kernel.live_until[result.id] < detour.first + detour.count;
      };
      return is_idempotent_atomic(it) ||
             (it.form.properties().family == Family::scalar && std::ranges::all_of(it.results, stays_here));
    };
    return detour.flow == Flow::next && detour.next == other &&
           std::ranges::any_of(body, is_idempotent_atomic) && std::ranges::all_of(body, is_harmless);
  };
  return is_detour(branch.next, branch.taken) || is_detour(branch.taken, branch.next);
}

// `if (value > *best) atomicMax(best, value)`: a stale value costs one atomic more.
void mark_if_spares_atomic(Kernel& kernel, Instruction& load, const BasicBlock& basic_block) {
  const auto users = users_of(kernel, load, basic_block);
  load.spares_atomic = users && users->size() == 1 && users->front()->flow() == Flow::branch &&
                       only_skips_atomics(kernel, basic_block);
}

bool has_same_address(const Instruction& a, const Instruction& b) {
  return a.offset[0] == b.offset[0] && a.arguments[0].id == b.arguments[0].id;
}

// Threads may take turns by a counter that they wait for, and then move on.
bool is_polled(const Kernel& kernel, const Instruction& access) {
  for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
    const BasicBlock& loop = kernel.basic_blocks[index];
    const std::span body = std::span(kernel.instructions).subspan(loop.first, loop.straight);
    const auto makes = [&](Opcode opcode) {
      return std::ranges::any_of(body, [&](const Instruction& it) {
        return it.form.is(opcode) && it.is_strong() && has_same_address(it, access);
      });
    };
    if (makes(Opcode::ld) && !makes(Opcode::st) && is_in_loop(kernel, index)) return true;
  }
  return false;
}

void mark_if_updates_volatile(Kernel& kernel, Instruction& load, const BasicBlock& basic_block) {
  const std::vector<Instruction*> users =
      users_of(kernel, load, basic_block).value_or(std::vector<Instruction*>{});
  for (Instruction* store : users) {
    if (store->form.is(Opcode::st) && store->form.has("volatile") && has_same_address(*store, load) &&
        !is_polled(kernel, load))
      load.updates_volatile = store->updates_volatile = true;
  }
}

// Also through a register that is set once, as the compiler does for a store's value.
std::optional<u64> constant_behind(const Kernel& kernel, Value value) {
  if (const auto direct = kernel.constant_in(value)) return direct;
  std::optional<u64> constant;
  for (const Instruction& it : kernel.instructions) {
    if (std::ranges::count(it.results, value.id, &Value::id) == 0) continue;
    if (constant || !it.form.is(Opcode::mov)) return std::nullopt;
    constant = kernel.constant_in(it.arguments[0]);
    if (!constant) break;
  }
  return constant;
}

// `while (atomicCAS(lock, 0, 1) != 0)` or the same with atomicExch, in a kernel that also puts the 0 back.
bool spins_on_lock(const Kernel& kernel, const Instruction& atomic) {
  const auto stored_by = [&](const Instruction& it) {
    const bool stores = it.is_strong() && (it.form.is(Opcode::st) || it.form.has("cas exch"));
    return stores ? constant_behind(kernel, it.arguments.back()) : std::nullopt;
  };
  if (!atomic.form.has("cas exch") || atomic.form.has("acquire acq_rel") || !atomic.is_result_used)
    return false;
  const auto taken = stored_by(atomic);
  const auto free = atomic.form.has("cas") ? constant_behind(kernel, atomic.arguments[1]) : 0;
  return taken && free && taken != free &&
         std::ranges::any_of(kernel.instructions, [&](const auto& it) { return stored_by(it) == free; });
}

// By site, since the compiler may move the first try out of the loop.
void mark_locks(Kernel& kernel) {
  std::set<u32> sites;
  for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
    const BasicBlock& loop = kernel.basic_blocks[index];
    for (const Instruction& it : std::span(kernel.instructions).subspan(loop.first, loop.straight)) {
      if (spins_on_lock(kernel, it) && is_in_loop(kernel, index)) sites.insert(it.site);
    }
  }
  for (Instruction& it : kernel.instructions)
    it.takes_lock = sites.contains(it.site) && spins_on_lock(kernel, it);
}

// The compiler loads an out-parameter whether or not it was set, and selects afterwards.
void mark_if_speculative(Kernel& kernel, Instruction& load, const BasicBlock& basic_block) {
  const u32 end = basic_block.first + basic_block.count;
  if (load.results.size() != 1 || kernel.live_until[load.results[0].id] >= end) return;
  load.is_speculative = std::ranges::all_of(
      std::span(kernel.instructions).subspan(load.index, end - load.index),
      [&](const Instruction& it) { return it.form.is(Opcode::selp) || !reads(it, load.results[0].id); });
}

void mark_fence_before_barrier(Kernel& kernel, const BasicBlock& basic_block) {
  u32 end = basic_block.first + basic_block.straight;
  while (end > basic_block.first && kernel.instructions[end - 1].form.properties().family == Family::scalar)
    --end;
  if (basic_block.syncs_threads && end > basic_block.first)
    kernel.instructions[end - 1].precedes_barrier = true;
}

// All ones is also a value that a variable may be given, so a warp notes which lanes have written it.
void give_unset_slots(Kernel& kernel) {
  std::map<u32, u8> slots;
  for (const Instruction& instruction : kernel.instructions) {
    if (!instruction.may_sum_unset_variable() || instruction.form.type().is_float() || instruction.tensor)
      continue;
    for (const Value& argument : instruction.arguments) {
      if (argument.may_be_unset && slots.size() + 1 < unset_slots)
        slots.try_emplace(argument.id, slots.size() + 1);
    }
  }
  for (Instruction& instruction : kernel.instructions) {
    for (auto* values : {&instruction.results, &instruction.arguments}) {
      for (Value& value : *values) value.unset_slot = slots.contains(value.id) ? slots[value.id] : 0;
    }
  }
}

}  // namespace

void recognise_idioms(Kernel& kernel) {
  give_unset_slots(kernel);
  mark_locks(kernel);
  relax_guesses_for_swaps(kernel);
  const bool has_atomics = std::ranges::any_of(kernel.instructions, is_idempotent_atomic);
  for (const BasicBlock& basic_block : kernel.basic_blocks) {
    mark_fence_before_barrier(kernel, basic_block);
    for (Instruction& load :
         std::span(kernel.instructions).subspan(basic_block.first, basic_block.straight)) {
      if (!load.form.is(Opcode::ld)) continue;
      if (load.space == Space::local) mark_if_speculative(kernel, load, basic_block);
      if (load.form.has("volatile")) mark_if_updates_volatile(kernel, load, basic_block);
      if (has_atomics && basic_block.flow == Flow::branch) mark_if_spares_atomic(kernel, load, basic_block);
    }
  }
}

}  // namespace warpgrade::cpu_device
