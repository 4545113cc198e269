#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cpu_device/jit/graph.hpp"
#include "cpu_device/jit/x86.hpp"

namespace warpgrade::cpu_device::jit {

// Keeps a graph's values in vector registers while its steps are emitted in order. When one is needed, the
// value that is used again last makes room, which is the best choice for straight code.
class VectorRegisters {
 public:
  using Move = std::function<void(u8 reg, Operand memory)>;

  VectorRegisters(u32 count, u32 vector_bytes, std::size_t nodes, Move load, Move store);

  // Before the first step, in order.
  void plan_use(NodeId node, u32 step) { values_[node].uses.push_back(step); }
  void set_home(NodeId node, Operand memory) { values_[node].home = memory; }

  // For the current step. What these give stays valid until it ends.
  u8 in_register(NodeId node);
  Operand anywhere(NodeId node);
  u8 fresh_register();
  // Whether the first is the better one to have in a register.
  bool gains_more_from_register(NodeId first, NodeId second) const;
  // A register with the node's value, which may be overwritten.
  u8 expendable(NodeId node);
  // The node's home is about to be overwritten.
  void leave_home(NodeId node);
  // `result`, if there is one, is now in `reg`.
  void end_step(std::span<const NodeId> inputs, NodeId result = 0, u8 reg = 0);

  u32 spill_bytes() const { return spill_bytes_; }

 private:
  static constexpr u32 never = ~u32{0};
  struct Value {
    std::vector<u32> uses;
    std::optional<u8> reg;
    std::optional<Operand> home;
  };

  u32 first_use_from(NodeId node, u32 step) const;
  void evict(u8 reg);

  u32 vector_bytes_;
  Move load_;
  Move store_;
  std::vector<Value> values_;
  std::vector<NodeId> holders_;
  std::vector<Operand> free_slots_;
  u32 reserved_ = 0;  // A bit for each register that the current step has.
  u32 step_ = 0;
  u32 spill_bytes_ = 0;
};

}  // namespace warpgrade::cpu_device::jit
