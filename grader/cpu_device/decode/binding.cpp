#include <span>

#include "cpu_device/checks/uninitialized.hpp"
#include "cpu_device/decode/decoder.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/isa/tensor.hpp"
#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {

void require_form(bool condition) {
  if (!condition) throw Unsupported("this form");
}

void bind_instruction(Instruction& instruction) {
  const std::string_view name = instruction.form.name;
  if (name == "wmma" || name == "mma" || name == "ldmatrix" || name == "movmatrix") {
    instruction.collective = instruction.whole_warp = true;
    bind_tensor_instruction(instruction);
  } else if (!bind_memory_instruction(instruction) && !bind_async_instruction(instruction) &&
             !bind_warp_instruction(instruction) && !bind_control_instruction(instruction) &&
             !bind_scalar_instruction(instruction)) {
    throw Unsupported("");
  }
  if (const Handler vectorised = simd::handler_for(instruction)) instruction.run = vectorised;
}

Op make_op(const Instruction& instruction, u32 index) {
  Op op{.run = instruction.guard ? run_guarded : instruction.run,
        .offset = static_cast<s32>(instruction.offset[0]),
        .bytes = instruction.bytes,
        .index = index,
        .info = &instruction};
  if (may_compute_with_unset_variable(instruction)) op.run = run_watching_variables;
  std::size_t filled = 0;
  const auto add = [&](u32 row) {
    if (filled < op.places.size()) op.places[filled++] = row * sizeof(Row);
  };
  const bool transfer =
      instruction.form.name == "ld" || instruction.form.name == "st" || instruction.form.name == "atom";
  if (transfer) add(instruction.arguments[0].row);
  for (const auto values :
       {std::span(instruction.results), std::span(instruction.arguments).subspan(transfer ? 1 : 0)}) {
    for (const Value& value : values) {
      add(value.row);
      if (transfer && instruction.form.type().bits == 64) add(value.row + 1);
    }
  }
  return op;
}

}  // namespace warpgrade::cpu_device
