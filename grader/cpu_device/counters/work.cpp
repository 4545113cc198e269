#include "cpu_device/counters/work.hpp"

#include <span>
#include <utility>

#include "cpu_device/isa/fragment.hpp"

namespace warpgrade::cpu_device {
namespace {

// Where a register's value can come from and go to, over the instructions that were executed.
enum Trait : u8 { loaded = 1, from_shared = 2, gets_stored = 4 };

struct Executed {
  const Instruction& instruction;
  u64 threads;
  u64 shared_threads;
  u64 global_threads;

  bool touches_memory() const { return shared_threads + global_threads != 0; }
  bool touches_local() const {
    return instruction.touch() != Touch::none && shared_threads + global_threads < threads &&
           instruction.space != Space::param;
  }
  // The arguments but for addresses.
  std::span<const Value> values() const {
    if (instruction.touch() == Touch::read || instruction.touch() == Touch::async_write) return {};
    return std::span(instruction.arguments).subspan(instruction.touch() == Touch::none ? 0 : 1);
  }
};

std::vector<Executed> executed_instructions(const Kernel& kernel, const LaunchCounters& counters) {
  std::vector<Executed> executed;
  for (std::size_t index = 0; index < counters.basic_blocks.size(); ++index) {
    const BasicBlock& basic_block = kernel.basic_blocks[index];
    for (u32 i = basic_block.first; i < basic_block.first + basic_block.count; ++i) {
      const Instruction& instruction = kernel.instructions[i];
      const LaunchCounters::InstructionCounts& counts = counters.instructions[i];
      const u64 threads = counters.basic_blocks[index].threads - counts.skipped_threads;
      const Space space = instruction.touch() == Touch::none ? Space::none : instruction.space;
      const bool in_global = space == Space::global || space == Space::constant || space == Space::generic;
      if (threads == 0) continue;
      executed.push_back({instruction, threads, space == Space::shared ? threads : counts.shared_threads,
                          in_global ? threads - counts.shared_threads - counts.local_threads : 0});
    }
  }
  return executed;
}

// One entry for each virtual register. Local memory, through which calls pass values too, counts as one more.
std::vector<u8> trace_values(const Kernel& kernel, const std::vector<Executed>& executed) {
  std::vector<u8> traits(kernel.virtual_registers + 1);
  u8& local = traits.back();
  for (bool changed = true; std::exchange(changed, false);) {
    const auto add = [&](u8& to, u8 bits) {
      changed |= (to | bits) != to;
      to |= bits;
    };
    for (const Executed& step : executed) {
      u8 origin = (step.touches_memory() ? loaded : 0) | (step.shared_threads != 0 ? from_shared : 0) |
                  (step.touches_local() ? local : 0);
      for (const Value& value : step.values()) origin |= traits[value.id];
      origin &= loaded | from_shared;
      for (const Value& result : step.instruction.results) add(traits[result.id], origin);
      if (step.touches_local() && step.instruction.touch() != Touch::read) add(local, origin);
    }
    for (auto step = executed.rbegin(); step != executed.rend(); ++step) {
      const bool writes = step->instruction.touch() != Touch::read;
      u8 fate = writes && step->touches_memory() ? gets_stored : writes && step->touches_local() ? local : 0;
      for (const Value& result : step->instruction.results) fate |= traits[result.id];
      fate &= gets_stored;
      for (const Value& value : step->values()) add(traits[value.id], fate);
      if (step->touches_local() && !writes) add(local, fate);
    }
  }
  return traits;
}

bool is_tensor_product(const Form& form) { return form.is(Opcode::mma, Opcode::wmma_mma); }

u64 multiply_adds_per_thread(const Form& form) {
  if (is_tensor_product(form)) return u64{form.m} * form.n * form.k * products_of(form) / warp_size;
  return form.properties().multiplies ? form.properties().elements * form.type().count : 0;
}

void count_products(const Executed& step, const std::vector<u8>& traits, Work& work) {
  const Instruction& instruction = step.instruction;
  const u64 products = multiply_adds_per_thread(instruction.form) * step.threads;
  if (products == 0 || instruction.results.empty()) return;
  // A tensor product's arguments are the registers of A, of B and then of the accumulator.
  const bool tensor = is_tensor_product(instruction.form);
  const std::size_t count = instruction.arguments.size();
  const std::size_t last_factor =
      tensor && count > instruction.results.size() + 1 ? count - instruction.results.size() - 1 : 1;
  const u8 first = traits[instruction.arguments[0].id];
  const u8 second = traits[instruction.arguments[last_factor].id];
  u8 fate = 0;
  for (const Value& result : instruction.results) fate |= traits[result.id];
  if ((first & second & loaded) == 0 || (fate & gets_stored) == 0) return;
  work.multiply_adds += products;
  if (tensor) work.tensor_multiply_adds += products;
  if (((first | second) & from_shared) != 0) work.multiply_adds_from_shared += products;
}

void count_bytes(const Executed& step, Work& work) {
  const Instruction& instruction = step.instruction;
  const u64 bytes = moved_bytes(instruction);
  if (instruction.touch() == Touch::read) {
    work.global_bytes_loaded += bytes * step.global_threads;
    work.shared_bytes_loaded += bytes * step.shared_threads;
  } else {
    work.global_bytes_stored += bytes * step.global_threads;
    work.shared_bytes_stored += bytes * step.shared_threads;
  }
  if (instruction.touch() == Touch::async_write) work.global_bytes_loaded += bytes * step.threads;
}

}  // namespace

u32 moved_bytes(const Instruction& instruction) {
  const Form& form = instruction.form;
  if (form.is(Opcode::ldmatrix)) return 4 * instruction.results.size();
  if (!form.is(Opcode::wmma_load, Opcode::wmma_store)) return instruction.bytes;
  const u32 elements = form.has("a") ? form.m * form.k : form.has("b") ? form.k * form.n : form.m * form.n;
  return elements * form.type().bits / 8 / warp_size;
}

Work work_of(const Kernel& kernel, const LaunchCounters& counters) {
  const std::vector<Executed> executed = executed_instructions(kernel, counters);
  const std::vector<u8> traits = trace_values(kernel, executed);
  Work work;
  for (const Executed& step : executed) {
    count_products(step, traits, work);
    count_bytes(step, work);
  }
  return work;
}

}  // namespace warpgrade::cpu_device
