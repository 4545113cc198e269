// The compiler turns `if (t == 0) sum += total;` into a load by every thread and a selection. This finds what
// decides whether a thread uses such a value, as far as that can be known when it is loaded.
#include <algorithm>
#include <optional>

#include "cpu_device/decode/decoder.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

// Past these, a value counts as used. The compiler speculates only a few instructions.
constexpr int most_uses_followed = 200;
constexpr int most_steps_past_a_gate = 3;
constexpr int deepest_predicate = 6;

using Gates = std::vector<UseCondition::Gate>;

struct DataFlow {
  explicit DataFlow(const Kernel& kernel)
      : readers(kernel.virtual_registers),
        writers(kernel.virtual_registers),
        predecessors(kernel.basic_blocks.size()),
        basic_block_of(kernel.instructions.size()) {
    for (const Instruction& it : kernel.instructions) {
      const auto note_read = [&](const Value& value) {
        if (readers[value.id].empty() || readers[value.id].back() != it.index)
          readers[value.id].push_back(it.index);
      };
      std::ranges::for_each(it.arguments, note_read);
      if (it.guard) note_read(*it.guard);
      for (const Value& result : it.results) writers[result.id].push_back(it.index);
    }
    for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
      const BasicBlock& basic_block = kernel.basic_blocks[index];
      std::fill_n(basic_block_of.begin() + basic_block.first, basic_block.count, index);
      for (const u32 successor : successors_of(kernel, basic_block)) predecessors[successor].push_back(index);
    }
  }

  bool is_set_once(const Value& value) const { return writers[value.id].size() == 1 && !value.may_be_unset; }

  std::vector<std::vector<u32>> readers;
  std::vector<std::vector<u32>> writers;
  std::vector<std::vector<u32>> predecessors;
  std::vector<u32> basic_block_of;
};

class UseFinder {
 public:
  UseFinder(const Kernel& kernel, const DataFlow& flow, const Instruction& load)
      : kernel_(kernel), flow_(flow), load_(load) {}

  // Empty if some use has no gate.
  std::optional<UseCondition> find() {
    const bool is_gated =
        std::ranges::all_of(load_.results, [&](const Value& it) { return follow(it, {}, 0); });
    return is_gated && !condition_.ways.empty() ? std::optional(std::move(condition_)) : std::nullopt;
  }

 private:
  bool is_beside_load(u32 index) const {
    return index > load_.index && flow_.basic_block_of[index] == flow_.basic_block_of[load_.index];
  }

  // The plain computation that alone sets this register, if there is one and it is still to come.
  const Instruction* coming_writer_of(const Value& value) const {
    if (!flow_.is_set_once(value)) return nullptr;
    const Instruction& writer = kernel_.instructions[flow_.writers[value.id][0]];
    const bool is_plain = writer.form.properties().family == Family::scalar && !writer.guard;
    return is_plain && (may_be_carried_ || writer.index > load_.index) ? &writer : nullptr;
  }

  // Whether its row holds, at the load, what `reader` will find there.
  bool is_ready(const Value& value, u32 reader) const {
    const std::vector<u32>& writers = flow_.writers[value.id];
    if (writers.empty() || may_be_carried_) return writers.empty();
    if (flow_.is_set_once(value)) return writers[0] < load_.index;
    return is_beside_load(reader) &&
           std::ranges::none_of(writers, [&](u32 index) { return index >= load_.index && index < reader; });
  }

  // Whether the value that `reader` will find can be had at the load. Adds the steps that this takes.
  bool foresee(const Value& value, u32 reader, int depth) {
    if (is_ready(value, reader)) return true;
    const Instruction* writer = coming_writer_of(value);
    if (writer == nullptr || depth == 0) return false;
    const auto is_foreseen = [&](const Value& it) { return foresee(it, writer->index, depth - 1); };
    if (!std::ranges::all_of(writer->arguments, is_foreseen) || scalar_function_of(*writer) == nullptr)
      return false;
    if (std::ranges::count(condition_.steps, writer->index) == 0) condition_.steps.push_back(writer->index);
    return true;
  }

  // Adds what is known to be needed for the predicate to have that value. A part of it may come from the
  // load.
  void require(const Value& predicate, bool wanted, u32 reader, Gates& gates, int depth = deepest_predicate) {
    if (foresee(predicate, reader, depth)) return gates.push_back({predicate, wanted});
    const Instruction* writer = coming_writer_of(predicate);
    if (writer == nullptr || depth == 0) return;
    if (writer->form.is(Opcode::not_))
      require(writer->arguments[0], !wanted, writer->index, gates, depth - 1);
    if (!writer->form.is(wanted ? Opcode::and_ : Opcode::or_)) return;
    for (const Value& part : writer->arguments) require(part, wanted, writer->index, gates, depth - 1);
  }

  void require_execution(const Instruction& user, Gates& gates) {
    if (user.guard && user.flow() == Flow::next) require(*user.guard, !user.guard_negated, user.index, gates);
    u32 reached = flow_.basic_block_of[user.index];
    for (int steps = 0; steps < deepest_predicate && reached > flow_.basic_block_of[load_.index] &&
                        flow_.predecessors[reached].size() == 1;
         ++steps) {
      const u32 arm = std::exchange(reached, flow_.predecessors[reached][0]);
      const BasicBlock& fork = kernel_.basic_blocks[reached];
      const Instruction& branch = kernel_.last_of(fork);
      if (fork.flow == Flow::branch && branch.guard)
        require(*branch.guard, (arm == fork.taken) != fork.negated, branch.index, gates);
    }
  }

  void require_choice(const Instruction& user, const Value& value, Gates& gates) {
    const std::vector<Value>& arguments = user.arguments;
    if (std::ranges::count(arguments, value.id, &Value::id) != 1) return;
    const bool is_first = arguments[0].id == value.id;
    if (user.form.is(Opcode::selp) && arguments[2].id != value.id)
      require(arguments[2], is_first, user.index, gates);
    if (user.form.is(Opcode::and_, Opcode::or_) && user.form.type().kind == Type::predicate)
      require(arguments[is_first ? 1 : 0], user.form.is(Opcode::and_), user.index, gates);
  }

  bool end_way(const Gates& gates) {
    condition_.ways.push_back(gates);
    return !gates.empty();
  }

  bool follow(const Value& value, const Gates& so_far, int steps_past_gate) {
    if (!so_far.empty() && (!flow_.is_set_once(value) || ++steps_past_gate > most_steps_past_a_gate))
      return end_way(so_far);
    may_be_carried_ |= !flow_.is_set_once(value);
    for (const u32 index : flow_.readers[value.id]) {
      if (++uses_followed_ > most_uses_followed) return end_way(so_far);
      const Instruction& user = kernel_.instructions[index];
      Gates gates = so_far;
      require_execution(user, gates);
      require_choice(user, value, gates);
      const auto is_gated = [&](const Value& result) { return follow(result, gates, steps_past_gate); };
      const bool computes = user.form.properties().family == Family::scalar;
      if (!(computes ? std::ranges::all_of(user.results, is_gated) : end_way(gates))) return false;
    }
    return true;
  }

  const Kernel& kernel_;
  const DataFlow& flow_;
  const Instruction& load_;
  UseCondition condition_;
  int uses_followed_ = 0;
  // The value may be used in a later round of a loop, so only predicates that never change can be foreseen.
  bool may_be_carried_ = false;
};

}  // namespace

void find_use_conditions(Kernel& kernel) {
  const DataFlow flow(kernel);
  for (Instruction& load : kernel.instructions) {
    if (!load.form.is(Opcode::ld) || load.is_strong() ||
        !(load.may_reach(Space::shared) || load.may_reach(Space::global)))
      continue;
    if (auto condition = UseFinder(kernel, flow, load).find())
      load.use_condition = std::make_shared<const UseCondition>(std::move(*condition));
  }
}

}  // namespace warpgrade::cpu_device
