#include <map>
#include <set>
#include <utility>

#include "cpu_device/jit/trace.hpp"

namespace warpgrade::cpu_device::jit {
namespace {

// How a value depends on the number of the iteration.
enum class Change : u8 { none, even, other };

bool is_plain_integer(const Instruction& instruction) {
  const Form& form = instruction.form;
  const auto fills_registers = [](Type type) {
    return type.kind == Type::none || (type.is_integer() && type.bits >= 32);
  };
  return std::ranges::all_of(form.types, fills_registers) && !form.has("hi");
}

// The classic analysis of induction variables, for a loop of one basic block.
class Inductions {
 public:
  Inductions(std::span<const Instruction> body, LoopPlan& plan) : plan_(plan) {
    const std::map<u32, Value> carried = carried_by(body);
    // First all that is carried counts as unknown, to find what only gains something fixed.
    for (const auto& [id, value] : carried) facts_[id] = {Change::other, id};
    for (const Instruction& instruction : body) follow(instruction);
    const std::map<u32, Facts> at_end = std::exchange(facts_, {});
    for (const auto& [id, value] : carried) {
      const bool is_induction = at_end.at(id).offset_from == id;
      (is_induction ? plan.inductions : plan.carried).push_back(value);
      facts_[id] = {is_induction ? Change::even : Change::other};
    }
  }

  Change change_of(Value value) const { return facts_of(value).change; }

  void follow(const Instruction& instruction) {
    const Facts facts{change_after(instruction), origin_after(instruction)};
    for (const Value& result : instruction.results) facts_[result.id] = facts;
  }

 private:
  struct Facts {
    Change change = Change::none;
    std::optional<u32> offset_from;  // The register whose value at the top it is, plus something fixed.
  };

  static std::map<u32, Value> carried_by(std::span<const Instruction> body) {
    std::set<u32> read_first;
    std::set<u32> written;
    std::map<u32, Value> carried;
    for (const Instruction& instruction : body) {
      for (const Value& argument : instruction.arguments) {
        if (!written.contains(argument.id)) read_first.insert(argument.id);
      }
      for (const Value& result : instruction.results) {
        written.insert(result.id);
        if (read_first.contains(result.id)) carried[result.id] = result;
      }
    }
    return carried;
  }

  Facts facts_of(Value value) const {
    const auto found = facts_.find(value.id);
    return found == facts_.end() ? Facts{} : found->second;
  }

  std::optional<u32> origin_after(const Instruction& instruction) const {
    const Form& form = instruction.form;
    if (!form.is(Opcode::mov, Opcode::add, Opcode::sub) || !is_plain_integer(instruction))
      return std::nullopt;
    Value moving = instruction.arguments.front();
    Value fixed = instruction.arguments.back();
    if (form.is(Opcode::add) && change_of(moving) == Change::none) std::swap(moving, fixed);
    if (moving.wide != instruction.results[0].wide ||
        (!form.is(Opcode::mov) && change_of(fixed) != Change::none))
      return std::nullopt;
    return facts_of(moving).offset_from;
  }

  Change change_after(const Instruction& instruction) {
    if (instruction.touch() != Touch::none) return Change::other;
    const std::vector<Value>& arguments = instruction.arguments;
    Change change = Change::none;
    for (const Value& argument : arguments) change = std::max(change, change_of(argument));
    if (change != Change::even) return change;
    if (!is_plain_integer(instruction)) return Change::other;

    const Form& form = instruction.form;
    const auto widen = [&](u32 argument, Type type) {
      if (change_of(arguments[argument]) == Change::even)
        plan_.widened.push_back({instruction.index, argument, false, type.is_signed()});
    };
    if (form.is(Opcode::mul, Opcode::mad)) {
      if (change_of(arguments[0]) == Change::even && change_of(arguments[1]) == Change::even)
        return Change::other;
      for (u32 factor = 0; factor < 2 && form.has("wide"); ++factor) widen(factor, form.type());
      return Change::even;
    }
    if (form.is(Opcode::cvt) && form.types[0].bits > form.types[1].bits) widen(0, form.types[1]);
    if (form.is(Opcode::shl)) return change_of(arguments[1]) == Change::none ? Change::even : Change::other;
    return form.is(Opcode::mov, Opcode::cvt, Opcode::cvta, Opcode::add, Opcode::sub, Opcode::neg)
               ? Change::even
               : Change::other;
  }

  LoopPlan& plan_;
  std::map<u32, Facts> facts_;  // By register. Those that are missing don't change.
};

// `goes_on_if` is the result of the comparison that leads to another iteration.
bool plan_exit(const Instruction& test, bool goes_on_if, const Inductions& inductions, LoopPlan& plan) {
  const Form& form = test.form;
  if (!form.is(Opcode::setp) || !is_plain_integer(test) ||
      form.has(goes_on_if ? Modifiers("eq") : Modifiers("ne")))
    return false;
  const bool unequal = form.has("eq ne");
  plan.goes_on_while = unequal                           ? LoopPlan::unequal
                       : form.has("lt gt") == goes_on_if ? LoopPlan::less
                                                         : LoopPlan::at_most;
  const u32 smaller = form.has("lt le") == goes_on_if ? 0 : 1;
  for (u32 side = 0; side < 2; ++side) {
    if (inductions.change_of(test.arguments[side]) == Change::other) return false;
    plan.compared[side ^ smaller] = {test.index, side, form.type().bits == 64,
                                     unequal || form.type().is_signed()};
  }
  return true;
}

}  // namespace

std::optional<Trace> loop_trace_of(const Kernel& kernel, u32 basic_block_index) {
  const BasicBlock& basic_block = kernel.basic_blocks[basic_block_index];
  if (basic_block.flow != Flow::branch ||
      (basic_block.taken == basic_block_index) == (basic_block.next == basic_block_index))
    return std::nullopt;
  Trace trace = trace_from(kernel, basic_block.first, basic_block.first + basic_block.straight, true);
  if (trace.end != basic_block.first + basic_block.straight) return std::nullopt;

  LoopPlan plan;
  const std::span body = std::span(kernel.instructions).subspan(basic_block.first, basic_block.straight);
  Inductions inductions(body, plan);
  const u32 condition = kernel.last_of(basic_block).guard.value_or(Value{}).id;
  bool knows_exit = false;
  for (const Instruction& instruction : body) {
    if (instruction.touch() == Touch::read && inductions.change_of(instruction.arguments[0]) == Change::other)
      return std::nullopt;
    if (std::ranges::count(instruction.results, condition, &Value::id) != 0)
      knows_exit = plan_exit(instruction, (basic_block.taken == basic_block_index) != basic_block.negated,
                             inductions, plan);
    inductions.follow(instruction);
  }
  if (!knows_exit || plan.widened.size() > most_streams) return std::nullopt;

  trace.spare_row = kernel.rows;
  const auto place = [&](auto& all) {
    for (auto& one : all) one.row = std::exchange(trace.spare_row, trace.spare_row + 4);
  };
  place(trace.streams);
  place(plan.compared);
  place(plan.widened);
  trace.needs_probe = true;
  trace.loop = std::move(plan);
  return trace;
}

}  // namespace warpgrade::cpu_device::jit
