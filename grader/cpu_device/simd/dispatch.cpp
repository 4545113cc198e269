#include "cpu_device/simd/dispatch.hpp"

#include <cstdlib>
#include <map>
#include <span>

#include "cpu_device/isa/tensor_plan.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

const Table& choose_table() noexcept {
#ifdef __x86_64__
  const char* variable = std::getenv("WARPGRADE_SIMD");
  const std::string_view limit = variable == nullptr ? "" : variable;
  __builtin_cpu_init();
  if (limit != "portable" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("f16c")) {
    const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
    return wide && limit != "avx2" ? avx512_table : avx2_table;
  }
#endif
  return portable_table;
}

const Entry* entry_for(std::string_view opcode) {
  static const auto entries = [] {
    std::map<std::string_view, const Entry*> by_opcode;
    for (const Entry& entry : std::span(table.arithmetic, table.arithmetic_count)) {
      for (std::string_view rest = entry.opcodes; !rest.empty();) {
        const std::size_t length = std::min(rest.find(' '), rest.size());
        by_opcode[rest.substr(0, length)] = &entry;
        rest.remove_prefix(std::min(length + 1, rest.size()));
      }
    }
    return by_opcode;
  }();
  const auto found = entries.find(opcode);
  return found == entries.end() ? nullptr : found->second;
}

// The vector code adds an address's offset to its low word alone.
bool has_small_offset(const Instruction& instruction) { return std::abs(instruction.offset[0]) < (1 << 27); }

Handler tensor_product_for(const Instruction& instruction) {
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

Handler tensor_handler_for(const Instruction& instruction) {
  const TensorPlan& plan = *instruction.tensor;
  const bool gives_doubles = instruction.form.type() == f64;
  if (std::ranges::count(instruction.results, !gives_doubles, &Value::wide) != 0 ||
      !has_small_offset(instruction))
    return nullptr;
  if (instruction.run == run_matrix_product) return tensor_product_for(instruction);
  if (instruction.run == run_small_matrix_load)
    return instruction.space == Space::shared ? table.tensor.load_small_matrices[plan.registers / 2]
                                              : nullptr;
  if (instruction.run != run_fragment_load || instruction.bytes != 16 ||
      plan.lines * plan.chunks_per_line > warp_size)
    return nullptr;
  if (plan.first_chunks.size() == 4 && plan.chunks_per_line == 2 && !gives_doubles)
    return table.tensor.load_fragment_by_tiles;
  return plan.piece_bytes == (gives_doubles ? 8 : 4) ? table.tensor.load_fragment_by_words : nullptr;
}

Handler transfer_for(const Instruction& instruction) {
  const Form& form = instruction.form;
  const bool loads = form.name == "ld";
  const u32 element = form.type().bytes();
  const bool in_global = instruction.space == Space::global || instruction.space == Space::constant;
  if (form.has("volatile relaxed acquire release") || !has_small_offset(instruction)) return nullptr;
  if (in_global ? !instruction.arguments[0].wide
                : instruction.space != Space::shared && instruction.space != Space::local)
    return nullptr;
  if (element < 4 && (element != instruction.bytes || form.type().is_signed())) return nullptr;
  for (const Value& result : instruction.results) {
    if (result.wide != (element == 8)) return nullptr;
  }
  const Transfers& transfers = in_global                            ? table.global
                               : instruction.space == Space::shared ? table.shared
                                                                    : table.local;
  if (form.name == "atom") return form.type() == f32 ? transfers.add_floats : transfers.add_integers;
  if (instruction.bytes == 4) return loads ? transfers.load_word : transfers.store_word;
  return loads ? transfers.load : transfers.store;
}

}  // namespace

const Table& table = choose_table();

const GroupedLoads* grouped_form_of(Handler load) {
  for (const Transfers* transfers : {&table.global, &table.shared, &table.local}) {
    if (load == transfers->load_word) return &transfers->grouped_words;
    if (load == transfers->load) return &transfers->grouped;
  }
  return nullptr;
}

Handler handler_for(const Instruction& instruction) {
  if (instruction.tensor) return tensor_handler_for(instruction);
  const std::string_view name = instruction.form.name;
  const Type type = instruction.form.type();
  const bool adds = name == "atom" && instruction.form.has("add") && instruction.bytes == 4 &&
                    (type.is_integer() || type == f32);
  if (name == "ld" || name == "st" || adds) return transfer_for(instruction);
  if (instruction.results.size() != 1) return nullptr;
  const bool moves = name == "mov" && instruction.arguments.size() == 1;
  const Entry* entry = entry_for(!moves                        ? instruction.opcode
                                 : instruction.results[0].wide ? "mov.b64"
                                                               : "mov.b32");
  if (entry == nullptr || entry->operands != 1 + instruction.arguments.size()) return nullptr;
  u32 wide = instruction.results[0].wide ? 1 : 0;
  for (std::size_t i = 0; i < instruction.arguments.size(); ++i)
    wide |= instruction.arguments[i].wide ? 2 << i : 0;
  // An argument may be wider than its use, as constants are.
  return (entry->wide_operands & ~wide) == 0 && (entry->wide_operands & 1) == (wide & 1) ? entry->run
                                                                                         : nullptr;
}

}  // namespace warpgrade::cpu_device::simd
