#include "cpu_device/decode/decoder.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace warpgrade::cpu_device {
namespace {

// A row's number has 16 bits, and a wide value takes two.
constexpr u32 most_rows = std::numeric_limits<u16>::max() - 2;

// More than any GPU gives a block, and few enough for the windows of memory/address_map.hpp.
constexpr u64 largest_shared_variable = 256 << 10;
constexpr std::size_t most_shared_variables = 1000;
constexpr u64 most_local_bytes = 512 << 10;  // CUDA's limit for a thread.
// The stack of a kernel that may recurse. Our frames are larger than a GPU's, whose default is 1 KiB in all.
constexpr u64 recursion_depth = 64;
constexpr u64 least_recursion_bytes = 4 << 10;
constexpr u64 most_recursion_bytes = 32 << 10;

void classify_memory_use(Kernel& kernel, u32 basic_block, const Instruction& instruction) {
  const Form& form = instruction.form;
  kernel.has_fence |=
      form.is(Opcode::fence) || form.properties().family == Family::mbarrier || form.has("release acq_rel");
  const bool allocates = form.is(Opcode::call_malloc, Opcode::call_free);
  if (!allocates && !(instruction.is_strong() && instruction.may_reach(Space::global))) return;
  kernel.order_matters = true;
  kernel.only_accumulates &= instruction.space == Space::global && form.has("add") &&
                             form.has_only("add global relaxed gpu sys") && form.type().is_integer() &&
                             instruction.bytes == 4 && !instruction.is_result_used;
  if (!kernel.draws_work && instruction.touch() == Touch::atomic && instruction.is_result_used)
    kernel.draws_work = is_in_loop(kernel, basic_block);
  const bool only_counts = form.has("add") && !form.has("acquire acq_rel");
  if (!kernel.waits_for_blocks && instruction.is_result_used && !only_counts) {
    kernel.waits_for_blocks = is_in_loop(kernel, basic_block);
  }
}

bool is_plain_barrier(const Kernel& kernel, const Instruction& barrier) {
  return barrier.arguments.size() == 1 && barrier.results.empty() && !barrier.form.has("arrive") &&
         kernel.is_zero(barrier.arguments[0]);
}

void find_fixed_registers(Kernel& kernel) {
  std::vector<u32> writers(kernel.virtual_registers);
  for (const Instruction& instruction : kernel.instructions) {
    for (const Value& result : instruction.results) ++writers[result.id];
  }
  std::set<u32> fixed_rows;
  for (const auto& constant : kernel.constants) fixed_rows.insert(constant.row);
  for (const auto& parameter : kernel.parameter_rows) fixed_rows.insert(parameter.row);
  for (const auto& special : kernel.specials) {
    if (!varies_by_block(special.which)) fixed_rows.insert(special.row);
  }
  kernel.is_fixed.resize(kernel.virtual_registers);
  // Before any loop, a register with several writers still has the value of its first, if that is fixed.
  std::vector<u32> writers_so_far(kernel.virtual_registers);
  std::vector<bool> first_is_fixed(kernel.virtual_registers);
  u32 first_loop = kernel.instructions.size();
  for (const BasicBlock& basic_block : kernel.basic_blocks) {
    for (const u32 target : successors_of(kernel, basic_block)) {
      if (kernel.basic_blocks[target].first <= basic_block.first)
        first_loop = std::min(first_loop, kernel.basic_blocks[target].first);
    }
  }
  for (const Instruction& instruction : kernel.instructions) {
    bool fixed = instruction.form.properties().family == Family::scalar && !instruction.guard;
    for (const Value& argument : instruction.arguments) {
      if (fixed_rows.contains(argument.row)) kernel.is_fixed[argument.id] = true;
      fixed &=
          kernel.is_fixed[argument.id] || (instruction.index < first_loop && first_is_fixed[argument.id]);
    }
    for (const Value& result : instruction.results) {
      first_is_fixed[result.id] = writers_so_far[result.id]++ == 0 && fixed && !result.may_be_unset;
      kernel.is_fixed[result.id] = first_is_fixed[result.id] && writers[result.id] == 1;
    }
  }
}

}  // namespace

KernelBuilder::KernelBuilder(const Module& module, const ptx::Function& entry, Kernel& kernel)
    : module_(module), kernel_(kernel) {
  kernel.name = entry.name;
  kernel.readable_name = source_name(entry.name);
  kernel.max_threads = entry.max_threads;
  // Row 0 stays unused: it marks a value that has no row yet.
  kernel.scratch_row = 1;
  kernel.rows = 1 + Kernel::scratch_rows;
  frame_ = new_fixed_value();
  kernel.frame_row = frame_.row;
  location({});
  link(entry);
}

Value KernelBuilder::new_fixed_value() {
  if (kernel_.rows > most_rows) throw Unsupported("a kernel with this many constants");
  Value value = new_register(true);
  value.row = std::exchange(kernel_.rows, kernel_.rows + 2);
  return value;
}

Value KernelBuilder::constant(u64 bits) {
  const auto [known, added] = constants_.try_emplace(bits);
  if (added) kernel_.constants.push_back({(known->second = new_fixed_value()).row, bits});
  return known->second;
}

Value KernelBuilder::special(Special which) {
  const auto [known, added] = specials_.try_emplace(which);
  if (added) kernel_.specials.push_back({(known->second = new_fixed_value()).row, which});
  return known->second;
}

Value KernelBuilder::parameter(u32 offset, Type type) {
  const Value value = new_fixed_value();
  kernel_.parameter_rows.push_back({value.row, offset, type});
  return value;
}

u32 KernelBuilder::shared_address(const ptx::Variable& variable) {
  // All extern arrays are the one piece of dynamic shared memory.
  const auto [known, added] = shared_.try_emplace(variable.external ? nullptr : &variable, shared_.size());
  if (added) {
    if (variable.bytes > largest_shared_variable || shared_.size() > most_shared_variables)
      throw Unsupported("this much shared memory");
    kernel_.shared_variables.push_back({source_name(variable.name), static_cast<u32>(variable.bytes),
                                        variable.external, variable.space != Space::shared});
    if (variable.space == Space::shared && !variable.external) {
      const u32 alignment = variable.alignment;
      kernel_.static_shared_bytes =
          (kernel_.static_shared_bytes + alignment - 1) / alignment * alignment + variable.bytes;
    }
  }
  return address_map::shared_base(known->second);
}

u32 KernelBuilder::location(const SourceLocation& where) {
  const auto [known, added] = locations_.try_emplace(where, locations_.size());
  if (added) kernel_.locations.push_back(where);
  return known->second;
}

u32 KernelBuilder::link(const ptx::Function& function) {
  const auto found = std::ranges::find(linked_, &function);
  if (found != linked_.end()) return found - linked_.begin();
  linked_.push_back(&function);
  kernel_.functions.push_back({.address = module_.address_of_function(function.name)});
  return linked_.size() - 1;
}

void KernelBuilder::link_all_functions() {
  for (const auto& [name, function] : module_.syntax().functions) {
    if (!function.is_kernel && function.body) link(function);
  }
}

void KernelBuilder::size_local_memory() {
  u64 frames = 0;
  for (std::size_t i = 1; i < kernel_.functions.size(); ++i) frames += kernel_.functions[i].frame_bytes;
  // Functions are numbered as they are first called, so every cycle has a call to a lower number.
  kernel_.may_recurse = std::ranges::any_of(kernel_.instructions, [](const Instruction& instruction) {
    return instruction.flow() == Flow::call &&
           instruction.call->callee.value_or(0) <= instruction.call->caller;
  });
  if (kernel_.may_recurse)
    frames += std::clamp<u64>(recursion_depth * frames, least_recursion_bytes, most_recursion_bytes);
  frames += kernel_.functions[0].frame_bytes;
  if (frames > most_local_bytes) throw Unsupported("more than 512 KiB of local memory per thread");
  kernel_.local_bytes = frames;
}

void KernelBuilder::build() {
  std::vector<std::vector<Instruction>> bodies;
  while (bodies.size() < linked_.size())
    bodies.push_back(lower_function(*this, *linked_[bodies.size()], bodies.size()));
  // Callees come first, so that lanes inside a call catch up with those that skipped it.
  for (std::size_t index = bodies.size(); index-- > 0;) {
    DeviceFunction& function = kernel_.functions[index];
    function.entry = append_basic_blocks(kernel_, std::move(bodies[index]));
    function.first_row = kernel_.rows;
    allocate_rows(kernel_, function.entry, kernel_.basic_blocks.size());
    function.end_row = kernel_.rows;
    if (kernel_.rows > most_rows) throw Unsupported("a kernel with this many registers");
  }
  size_local_memory();
  for (u32 index = 0; index < kernel_.instructions.size(); ++index) kernel_.instructions[index].index = index;
  for (BasicBlock& basic_block : kernel_.basic_blocks) {
    basic_block.syncs_threads =
        basic_block.flow == Flow::barrier && is_plain_barrier(kernel_, kernel_.last_of(basic_block));
  }
  recognise_idioms(kernel_);
  find_use_conditions(kernel_);
  for (u32 index = 0; index < kernel_.basic_blocks.size(); ++index) {
    BasicBlock& basic_block = kernel_.basic_blocks[index];
    for (u32 i = basic_block.first; i < basic_block.first + basic_block.count; ++i) {
      classify_memory_use(kernel_, index, kernel_.instructions[i]);
      basic_block.thread_weight += weight_of(kernel_.instructions[i].form);
    }

    if (basic_block.flow == Flow::branch)
      basic_block.condition = kernel_.last_of(basic_block).guard.value_or(Value{}).row;
  }
  find_fixed_registers(kernel_);
}

std::unique_ptr<Kernel> decode_kernel(const Module& module, const ptx::Function& entry) {
  auto kernel = std::make_unique<Kernel>();
  KernelBuilder(module, entry, *kernel).build();
  return kernel;
}

}  // namespace warpgrade::cpu_device
