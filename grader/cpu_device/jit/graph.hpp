#pragma once

#include <map>
#include <vector>

#include "cpu_device/ir/lanes.hpp"

namespace warpgrade::cpu_device::jit {

// What the processor does to a vector in one step, or nearly. A comparison gives all ones or zero.
enum class Primitive : u8 {
  // These take no other node.
  constant,
  input,             // The row numbered `literal`, as it is when the code starts.
  load_equal,        // One word for each vector, `literal` bytes on in a stream.
  load_consecutive,  // A word each.
  load_lines,        // 16 bytes for each of the lanes `lane`, 4 + `lane`, and so on.
  // Integers.
  add,
  subtract,
  multiply,
  multiply_even,
  and_,
  or_,
  xor_,
  shift_left,
  shift_right,
  shift_signed,
  larger,
  equal,
  greater,
  select,
  // Within each four lanes: a0 b0 a1 b1, a2 b2 a3 b3, a1 a1 a3 a3, and a0 b1 a2 b3.
  zip_low,
  zip_high,
  odd_lanes,
  alternate,
  // Floats.
  add_floats,
  subtract_floats,
  multiply_floats,
  fused,
  from_integer,
  equal_floats,
  less_floats,
  at_most_floats,
};

using NodeId = u32;  // Zero is none.

struct Node {
  Primitive primitive = Primitive::constant;
  std::array<NodeId, 3> inputs{};
  u32 literal = 0;
  u8 stream = 0;
  u8 lane = 0;
  u8 varying_parts = 0xFF;  // As in RowSummary. Vectors that must agree are computed once.
  auto operator<=>(const Node&) const = default;
};

// Straight code for one vector of lanes, in static single assignment form. A node comes after its inputs.
class Graph {
 public:
  struct Output {
    NodeId node;
    u32 row;
  };

  // Gives an earlier or simpler node where that has the same value.
  NodeId add(const Node& node);
  NodeId constant(u32 bits) { return add({.literal = bits, .varying_parts = 0}); }
  NodeId apply(Primitive primitive, NodeId a, NodeId b = 0, NodeId c = 0) {
    const u8 varying = nodes_[a].varying_parts | nodes_[b].varying_parts | nodes_[c].varying_parts;
    return add({.primitive = primitive, .inputs = {a, b, c}, .varying_parts = varying});
  }
  void store(NodeId node, u32 row) { outputs_.push_back({node, row}); }

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  const std::vector<Output>& outputs() const { return outputs_; }
  // The nodes that outputs depend on, in an order that finishes so many outputs before it begins the next.
  // With few enough, their sums stay in registers.
  std::vector<NodeId> order(u32 outputs_together = ~u32{0}) const;
  std::size_t size() const { return nodes_.size(); }

 private:
  bool is_constant(NodeId id) const { return id != 0 && nodes_[id].primitive == Primitive::constant; }
  NodeId simplified(const Node& node);

  std::vector<Node> nodes_{Node{.varying_parts = 0}};
  std::map<Node, NodeId> known_;
  std::vector<Output> outputs_;
};

}  // namespace warpgrade::cpu_device::jit
