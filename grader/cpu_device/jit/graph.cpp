#include "cpu_device/jit/graph.hpp"

#include <algorithm>
#include <optional>

namespace warpgrade::cpu_device::jit {
namespace {

std::optional<u32> folded(Primitive primitive, u32 a, u32 b) {
  switch (primitive) {
    case Primitive::add: return a + b;
    case Primitive::subtract: return a - b;
    case Primitive::multiply: return a * b;
    case Primitive::and_: return a & b;
    case Primitive::or_: return a | b;
    case Primitive::xor_: return a ^ b;
    case Primitive::equal: return a == b ? ~u32{0} : 0;
    case Primitive::greater: return static_cast<s32>(a) > static_cast<s32>(b) ? ~u32{0} : 0;
    case Primitive::shift_signed: return static_cast<s32>(a) >> (b < 32 ? b : 31);
    default: return std::nullopt;
  }
}

}  // namespace

NodeId Graph::simplified(const Node& node) {
  const auto [a, b, c] = node.inputs;
  if (node.primitive == Primitive::select && is_constant(a)) return nodes_[a].literal != 0 ? b : c;
  if (is_constant(a) && is_constant(b)) {
    if (const auto bits = folded(node.primitive, nodes_[a].literal, nodes_[b].literal))
      return constant(*bits);
  }
  const auto is_zero = [&](NodeId id) { return is_constant(id) && nodes_[id].literal == 0; };
  switch (node.primitive) {
    case Primitive::add:
    case Primitive::or_:
    case Primitive::xor_: return is_zero(a) ? b : is_zero(b) ? a : 0;
    case Primitive::subtract: return is_zero(b) ? a : 0;
    case Primitive::multiply:
    case Primitive::and_: return is_zero(a) ? a : is_zero(b) ? b : 0;
    default: return 0;
  }
}

NodeId Graph::add(const Node& node) {
  if (const NodeId simpler = simplified(node)) return simpler;
  const auto [entry, is_new] = known_.try_emplace(node, nodes_.size());
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

std::vector<NodeId> Graph::order(u32 outputs_together) const {
  std::vector<NodeId> roots;
  roots.reserve(outputs_.size());
  for (const Output& output : outputs_) roots.push_back(output.node);
  std::ranges::sort(roots);
  // Each node goes with the first group of outputs that needs it.
  constexpr u32 no_group = ~u32{0};
  std::vector<u32> groups(nodes_.size(), no_group);
  for (u32 index = roots.size(); index-- > 0;) groups[roots[index]] = index / outputs_together;
  std::vector<NodeId> order;
  for (NodeId id = nodes_.size(); id-- > 1;) {
    if (groups[id] == no_group) continue;
    order.push_back(id);
    for (const NodeId input : nodes_[id].inputs) groups[input] = std::min(groups[input], groups[id]);
  }
  std::ranges::sort(order, {}, [&](NodeId id) { return std::pair(groups[id], id); });
  return order;
}

}  // namespace warpgrade::cpu_device::jit
