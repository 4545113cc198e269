#include "cpu_device/jit/registers.hpp"

#include <algorithm>
#include <utility>

namespace warpgrade::cpu_device::jit {

VectorRegisters::VectorRegisters(u32 count, u32 vector_bytes, std::size_t nodes, Move load, Move store)
    : vector_bytes_(vector_bytes),
      load_(std::move(load)),
      store_(std::move(store)),
      values_(nodes),
      holders_(count) {}

u32 VectorRegisters::first_use_from(NodeId node, u32 step) const {
  const std::vector<u32>& uses = values_[node].uses;
  const auto next = std::ranges::lower_bound(uses, step);
  return next == uses.end() ? never : *next;
}

void VectorRegisters::evict(u8 reg) {
  const NodeId node = std::exchange(holders_[reg], 0);
  if (node == 0) return;
  Value& value = values_[node];
  value.reg.reset();
  if (value.home) return;
  if (free_slots_.empty())
    free_slots_.push_back(at(rsp, std::exchange(spill_bytes_, spill_bytes_ + vector_bytes_)));
  value.home = free_slots_.back();
  store_(reg, free_slots_.back());
  free_slots_.pop_back();
}

u8 VectorRegisters::fresh_register() {
  u8 chosen = 0;
  s64 furthest = -1;
  for (u32 reg = 0; reg < holders_.size() && furthest != never; ++reg) {
    const s64 use = first_use_from(holders_[reg], step_);
    if ((reserved_ >> reg & 1) != 0 || use <= furthest) continue;
    furthest = use;
    chosen = reg;
  }
  evict(chosen);
  reserved_ |= 1U << chosen;
  return chosen;
}

u8 VectorRegisters::in_register(NodeId node) {
  Value& value = values_[node];
  if (!value.reg) {
    value.reg = fresh_register();
    holders_[*value.reg] = node;
    load_(*value.reg, value.home.value());
  }
  reserved_ |= 1U << *value.reg;
  return *value.reg;
}

bool VectorRegisters::gains_more_from_register(NodeId first, NodeId second) const {
  if (values_[first].reg.has_value() != values_[second].reg.has_value())
    return values_[first].reg.has_value();
  return first_use_from(first, step_ + 1) < first_use_from(second, step_ + 1);
}

Operand VectorRegisters::anywhere(NodeId node) {
  // A value that is soon needed again is worth a register.
  const bool recurs = first_use_from(node, step_ + 1) - step_ < holders_.size() / 2;
  return values_[node].reg || recurs ? Operand{in_register(node)} : values_[node].home.value();
}

u8 VectorRegisters::expendable(NodeId node) {
  if (first_use_from(node, step_ + 1) == never) return in_register(node);
  const Operand source = anywhere(node);
  const u8 copy = fresh_register();
  load_(copy, source);
  return copy;
}

void VectorRegisters::leave_home(NodeId node) {
  if (first_use_from(node, step_ + 1) == never) return;
  in_register(node);
  values_[node].home.reset();
}

void VectorRegisters::end_step(std::span<const NodeId> inputs, NodeId result, u8 reg) {
  ++step_;
  reserved_ = 0;
  for (const NodeId input : inputs) {
    if (input == 0 || first_use_from(input, step_) != never) continue;
    Value& value = values_[input];
    if (value.reg) holders_[*value.reg] = 0;
    if (value.home && value.home->number == rsp) free_slots_.push_back(*value.home);
    value = {};
  }
  if (result == 0) return;
  holders_[reg] = result;
  values_[result].reg = reg;
}

}  // namespace warpgrade::cpu_device::jit
