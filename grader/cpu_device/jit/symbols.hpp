#pragma once

#include <type_traits>

#include "cpu_device/jit/staging.hpp"
#include "cpu_device/lanes/signature.hpp"

// Stand-ins for the vectors of lanes/vectors.hpp. Computing with them builds a graph.
namespace warpgrade::cpu_device::simd {
namespace {

using jit::NodeId;
using jit::Primitive;

// Operators take no context.
thread_local jit::Graph* staged_graph = nullptr;

template <class Lane>
struct Symbol {
  static constexpr bool is_float = std::is_same_v<Lane, float>;
  using Truth = Symbol<s32>;

  Symbol(Lane value = 0)  // NOLINT(google-explicit-constructor)
      : node(staged_graph->constant(std::bit_cast<u32>(value))) {}
  Symbol(Primitive primitive, NodeId a, NodeId b = 0, NodeId c = 0)
      : node(staged_graph->apply(primitive, a, b, c)) {}
  static Symbol of(NodeId node) {
    Symbol symbol;
    symbol.node = node;
    return symbol;
  }

  // clang-format off
  friend Symbol operator+(Symbol a, Symbol b) { return {is_float ? Primitive::add_floats : Primitive::add, a.node, b.node}; }
  friend Symbol operator-(Symbol a, Symbol b) { return {is_float ? Primitive::subtract_floats : Primitive::subtract, a.node, b.node}; }
  friend Symbol operator*(Symbol a, Symbol b) { return {is_float ? Primitive::multiply_floats : Primitive::multiply, a.node, b.node}; }
  friend Symbol operator&(Symbol a, Symbol b) { return {Primitive::and_, a.node, b.node}; }
  friend Symbol operator|(Symbol a, Symbol b) { return {Primitive::or_, a.node, b.node}; }
  friend Symbol operator^(Symbol a, Symbol b) { return {Primitive::xor_, a.node, b.node}; }
  friend Symbol operator<<(Symbol a, Symbol b) { return {Primitive::shift_left, a.node, b.node}; }
  friend Symbol operator>>(Symbol a, Symbol b) { return {std::is_signed_v<Lane> ? Primitive::shift_signed : Primitive::shift_right, a.node, b.node}; }
  friend Symbol operator~(Symbol a) { return a ^ Symbol(~Lane{0}); }
  friend Symbol operator-(Symbol a) { return is_float ? a ^ Symbol(-Lane{0}) : Symbol{} - a; }
  friend Truth operator==(Symbol a, Symbol b) { return {is_float ? Primitive::equal_floats : Primitive::equal, a.node, b.node}; }
  friend Truth operator!=(Symbol a, Symbol b) { return ~(a == b); }
  friend Truth operator>(Symbol a, Symbol b) { return b < a; }
  friend Truth operator<=(Symbol a, Symbol b) { return is_float ? Truth{Primitive::at_most_floats, a.node, b.node} : ~(b < a); }
  // clang-format on
  friend Truth operator<(Symbol a, Symbol b) {
    if (is_float) return {Primitive::less_floats, a.node, b.node};
    const Symbol bias(std::is_signed_v<Lane> ? Lane{0} : std::bit_cast<Lane>(0x8000'0000));
    return {Primitive::greater, (b ^ bias).node, (a ^ bias).node};
  }

  NodeId node;
};

using U = Symbol<u32>;
using S = Symbol<s32>;
using F = Symbol<float>;

struct Wide {
  U low;
  U high;
};

template <class To, class Lane>
To as(Symbol<Lane> from) {
  return To::of(from.node);
}
template <class T>
T select(S condition, T a, T b) {
  return {Primitive::select, condition.node, a.node, b.node};
}
template <std::same_as<F> To, std::same_as<S> From>
To converted(From a) {
  return {Primitive::from_integer, a.node};
}
inline U splat(u32 value) { return value; }
inline F fused(F a, F b, F c) { return {Primitive::fused, a.node, b.node, c.node}; }

inline Wide full_product(U a, U b) {
  const jit::Node factor = (*staged_graph)[b.node];
  // An index times the size of an element.
  if (factor.primitive == Primitive::constant && factor.literal > 1 && std::has_single_bit(factor.literal))
    return {a << std::countr_zero(factor.literal), a >> (32 - std::countr_zero(factor.literal))};
  const auto odd_lanes = [](U words) { return U(Primitive::odd_lanes, words.node); };
  const U even(Primitive::multiply_even, a.node, b.node);
  const U odd(Primitive::multiply_even, odd_lanes(a).node, odd_lanes(b).node);
  return {a * b, U(Primitive::alternate, odd_lanes(even).node, odd.node)};
}

template <class T>
T symbol_of(const jit::Words& words) {
  if constexpr (std::is_same_v<T, Wide>) {
    return {U::of(words.low), U::of(words.high)};
  } else {
    return T::of(std::is_same_v<T, F> ? words.real : words.low);
  }
}

inline jit::Words words_of(Wide value) { return {value.low.node, value.high.node, value.low.node}; }
inline jit::Words words_of(U value) { return {value.node, 0, value.node}; }
inline jit::Words words_of(S value) { return words_of(as<U>(value)); }
// The GPU has one NaN.
inline jit::Words words_of(F value) {
  return {select(value == value, as<U>(value), splat(0x7FFF'FFFF)).node, 0,
          value.node};  // NOLINT(misc-redundant-expression)
}

struct Entry {
  Signature signature;
  jit::Words (*stage)(const jit::Words* arguments);
};

template <auto function, class Result, class... Arguments>
constexpr Entry entry_of(const char* forms, Result (* /*signature*/)(Arguments...)) {
  const auto stage = [](const jit::Words* arguments) {
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
      return words_of(function(symbol_of<Arguments>(arguments[index])...));
    }
    (std::index_sequence_for<Arguments...>{});
  };
  return {signature_of(forms, {std::is_same_v<Result, Wide>, std::is_same_v<Arguments, Wide>...}), stage};
}

template <auto function>
constexpr Entry entry(const char* forms) {
  return entry_of<function>(forms, function);
}

}  // namespace

}  // namespace warpgrade::cpu_device::simd
