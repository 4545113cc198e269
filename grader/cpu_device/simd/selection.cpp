#include "cpu_device/simd/selection.hpp"

#include "cpu_device/ir/tensor_plan.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

bool has_small_offset(const Instruction& instruction) {
  return std::ranges::all_of(instruction.offset, [](s64 offset) {
    return offset > -small_offset_limit && offset < small_offset_limit;
  });
}

Handler tensor_product_for(const Table& table, const Instruction& instruction) {
  const Form& form = instruction.form;
  const TensorPlan& plan = *instruction.tensor;
  if (plan.a.element != plan.b.element || plan.c.element != plan.d.element || form.has("xor rz rm rp"))
    return nullptr;
  if (plan.a.element == f64 && plan.d.element == f64 && form.m * form.n * form.k == 8 * 8 * 4 &&
      std::ranges::all_of(instruction.arguments, &Value::wide))
    return table.tensor.multiply_doubles;
  if (plan.a.element != f16 || (plan.d.element != f32 && plan.d.element != f16) || form.m != 16 ||
      form.k > 16)
    return nullptr;
  return form.n == 8 ? table.tensor.multiply_8_columns : table.tensor.multiply_16_columns;
}

Handler tensor_handler_for(const Table& table, const Instruction& instruction) {
  const TensorPlan& plan = *instruction.tensor;
  const bool gives_doubles = instruction.form.type() == f64;
  if (std::ranges::count(instruction.results, !gives_doubles, &Value::wide) != 0) return nullptr;
  if (instruction.form.properties().multiplies) return tensor_product_for(table, instruction);
  if (instruction.form.is(Opcode::ldmatrix))
    return instruction.space == Space::shared ? table.tensor.load_small_matrices[plan.registers / 2]
                                              : nullptr;
  if (!instruction.form.is(Opcode::wmma_load) || instruction.bytes != 16 ||
      plan.lines * plan.chunks_per_line > warp_size)
    return nullptr;
  if (plan.first_chunks.size() == 4 && plan.chunks_per_line == 2 && !gives_doubles)
    return table.tensor.load_fragment_by_tiles;
  return plan.piece_bytes == (gives_doubles ? 8 : 4) ? table.tensor.load_fragment_by_words : nullptr;
}

Handler memory_handler_for(const Table& table, const Instruction& instruction) {
  const Form& form = instruction.form;
  const Space space = instruction.space == Space::constant ? Space::global : instruction.space;
  const u32 element = form.type().bytes();
  if (space == Space::param ||
      ((space == Space::global || space == Space::generic) && !instruction.arguments[0].wide) ||
      (element < 4 && element != instruction.bytes) ||
      std::ranges::count(instruction.results, element != 8, &Value::wide) != 0 ||
      (element == 8 &&
       std::ranges::count(std::span(instruction.arguments).subspan(1), false, &Value::wide) != 0))
    return nullptr;
  const MemoryHandlers& handlers = space == Space::global   ? table.global
                                   : space == Space::shared ? table.shared
                                   : space == Space::local  ? table.local
                                                            : table.generic;
  const std::size_t size = instruction.bytes == 4 ? 0 : instruction.bytes == 16 ? 1 : 2;
  if (form.is(Opcode::st)) return handlers.store[size];
  if (form.is(Opcode::ld) && !form.has("volatile relaxed acquire")) return handlers.load[size];
  if (form.is(Opcode::ld)) return instruction.bytes < 16 ? handlers.load_polling : nullptr;
  if (!form.is(Opcode::atom) || !form.has("add") || instruction.bytes != 4) return nullptr;
  return form.type() == f32         ? handlers.add_floats
         : form.type().is_integer() ? handlers.add_integers
                                    : nullptr;
}

Handler mbarrier_handler_for(const Table& table, const Instruction& instruction) {
  const Form& form = instruction.form;
  const std::vector<Value>& arguments = instruction.arguments;
  if (instruction.space != Space::shared || instruction.results.size() != 1) return nullptr;
  const bool wide = instruction.results[0].wide;
  if (form.is(Opcode::mbarrier_arrive))
    return wide && arguments.size() == 1 && !form.has("arrive_drop") ? table.arrive : nullptr;
  const bool tests = form.is(Opcode::mbarrier_test) && !wide && arguments.size() == 2;
  return tests && (arguments[1].wide || form.has("parity")) ? table.test_phase : nullptr;
}

Handler arithmetic_for(const Table& table, const Instruction& instruction) {
  if (instruction.form.is(Opcode::unpack)) {
    if (instruction.results.size() != 2 || std::ranges::any_of(instruction.results, &Value::wide))
      return nullptr;
    const u32 bits = instruction.form.type().bits;
    return bits == 32                                    ? table.unpack_halves
           : bits == 64 && instruction.arguments[0].wide ? table.unpack_words
                                                         : nullptr;
  }
  static const SignatureIndex index(table.arithmetic);
  const std::optional<u32> number = index.find(instruction);
  return number ? table.arithmetic[*number].run : nullptr;
}

}  // namespace

BlockHandler block_handler_for(Handler handler) {
  const Table& table = table_for(chosen_instruction_set);
  for (const MemoryHandlers* handlers : {&table.global, &table.shared}) {
    if (handler == handlers->load[0]) return handlers->load_words;
    if (handler == handlers->store[0]) return handlers->store_words;
  }
  return nullptr;
}

Handler handler_for(const Instruction& instruction) {
  const Table& table = table_for(chosen_instruction_set);
  if (!has_small_offset(instruction)) return nullptr;
  switch (instruction.form.properties().family) {
    case Family::scalar: return arithmetic_for(table, instruction);
    case Family::memory: return memory_handler_for(table, instruction);
    case Family::mbarrier: return mbarrier_handler_for(table, instruction);
    case Family::tensor: return tensor_handler_for(table, instruction);
    case Family::async_copy:
      if (!instruction.form.is(Opcode::cp_async) || !instruction.arguments[1].wide) return nullptr;
      return table.copy_async[instruction.bytes / 8];
    default: return nullptr;
  }
}

}  // namespace warpgrade::cpu_device::simd
