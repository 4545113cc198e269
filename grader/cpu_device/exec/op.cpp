#include "cpu_device/exec/op.hpp"

#include <span>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

Handler general_handler(const Form& form) {
  switch (form.properties().family) {
    case Family::scalar: return scalar_handler(form);
    case Family::memory: return memory_handler(form);
    case Family::async_copy:
    case Family::mbarrier: return async_handler(form);
    case Family::warp: return warp_handler(form);
    case Family::tensor: return tensor_handler(form);
    case Family::texture: return run_texture_fetch;
    case Family::control: break;
  }
  return control_handler(form);
}

void check_unset_operands(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  for (const Value value :
       std::span(instruction.arguments)
           .first(instruction.may_sum_unset_variable() ? instruction.arguments.size() : 0)) {
    if (!value.may_be_unset) continue;
    const auto all_ones = [&](u32 row) { return on_rows.lanes_within(warp.rows[row], ~u32{0}, 1); };
    const Mask unset = warp.active & (value.unset_slot == 0 ? all_lanes : ~warp.set_lanes[value.unset_slot]);
    const Mask lanes =
        unset == 0 ? 0 : unset & all_ones(value.row) & all_ones(value.row + (value.wide ? 1 : 0));
    if (lanes != 0) warp.block->observers.announce(PoisonOperand{execution_of(warp, op, lanes)});
  }
  // A copy of a variable that was never set is no better.
  const Value source = instruction.form.is(Opcode::mov) ? instruction.arguments[0] : Value{};
  const Mask defined = !source.may_be_unset     ? all_lanes
                       : source.unset_slot == 0 ? 0
                                                : warp.set_lanes[source.unset_slot];
  for (const Value result : instruction.results) warp.set_lanes[result.unset_slot] |= warp.active & defined;
}

template <bool guarded, bool checks_unset>
void run_wrapped(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Mask outer = warp.active;
  if (guarded) {
    const Mask holds = true_lanes(warp.rows[instruction.guard.value_or(Value{}).row]);
    warp.active &= instruction.guard_negated ? ~holds : holds;
    warp.block->worker.counters.instructions[op.index].skipped_threads += count_lanes(outer ^ warp.active);
  }
  if (checks_unset) check_unset_operands(warp, op);
  if (warp.active != 0) op.inner(warp, op);
  warp.active = outer;
}

}  // namespace

Op general_op(const Instruction& instruction) {
  const Family family = instruction.form.properties().family;
  Op op{.run = general_handler(instruction.form),
        .offset = static_cast<s32>(instruction.offset[0]),
        .bytes = instruction.bytes,
        .index = instruction.index,
        .info = &instruction,
        .scalar = family == Family::scalar ? scalar_function_of(instruction) : nullptr};
  std::size_t filled = 0;
  const auto add = [&](u32 row) {
    if (filled < op.places.size()) op.places[filled++] = row * sizeof(Row);
  };
  const bool transfer = family == Family::memory;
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

void wrap_handler(Op& op) {
  const bool checks_unset = op.info->needs_unset_check();
  if (!op.info->guard && !checks_unset) return;
  op.run_all = nullptr;
  op.inner = std::exchange(op.run, !op.info->guard ? run_wrapped<false, true>
                                   : checks_unset  ? run_wrapped<true, true>
                                                   : run_wrapped<true, false>);
}

}  // namespace warpgrade::cpu_device
