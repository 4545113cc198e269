#pragma once

#include <type_traits>
#include <utility>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/lanes/vectors.hpp"
#include "cpu_device/simd/table.hpp"

// Turns a function on vectors into an instruction's handler. Its signature gives the operands' widths.
namespace warpgrade::cpu_device::simd {
namespace {

// A register of doubles.
struct D {
  Doubles even;
  Doubles odd;
};

inline D doubles_of(Wide words) { return {as<Doubles>(even_lanes(words)), as<Doubles>(odd_lanes(words))}; }
inline Wide words_of(D values) { return from_lanes(as<Pairs>(values.even), as<Pairs>(values.odd)); }

// A result that holds in most lanes. The scalar rule computes the others.
struct PartialResult {
  U bits;
  S declined;
};

template <class T>
constexpr bool is_wide = std::is_same_v<T, Wide> || std::is_same_v<T, D>;

template <class T>
[[gnu::always_inline]] inline T operand(const Row* row, u32 part) {
  if constexpr (std::is_same_v<T, Wide>) {
    return {vectors_of(row[0])[part], vectors_of(row[1])[part]};
  } else if constexpr (std::is_same_v<T, D>) {
    return doubles_of(operand<Wide>(row, part));
  } else {
    return as<T>(vectors_of(*row)[part]);
  }
}

constexpr u32 lowest_nan = 0x7F80'0001;
constexpr u32 infinite_double = 0x7FF0'0000;  // Its upper word.

// The GPU has one NaN.
[[gnu::noinline]] inline void make_nans_canonical(Row& row, Mask active) {
  for (u32 part = 0; part < parts; ++part) {
    const U value = vectors_of(row)[part];
    put(row, part, active, value << 1 >= lowest_nan << 1 ? splat(0x7FFF'FFFF) : value);
  }
}

template <auto function, class Result, class... Arguments>
struct Lanewise {
  template <std::size_t... index>
  [[gnu::flatten]] static void run(Warp& warp, const Op& op) {
    Row* const result = &warp.operand(op, 0);
    const Row* const arguments[] = {&warp.operand(op, 1 + index)...};  // NOLINT(modernize-avoid-c-arrays)
    const Mask active = warp.active;
    Mask left_over = 0;
    U largest{};
    for_each_part([&](u32 part) {
      const Result value = function(operand<Arguments>(arguments[index], part)...);
      if constexpr (std::is_same_v<Result, Wide>) {
        put(result[0], part, active, value.low);
        put(result[1], part, active, value.high);
      } else if constexpr (std::is_same_v<Result, D>) {
        const Wide words = words_of(value);
        const Mask special = lanes_at_least(words.high << 1, splat(infinite_double << 1)) << part * width;
        left_over |= active & special;
        put(result[0], part, active & ~special, words.low);
        put(result[1], part, active & ~special, words.high);
      } else if constexpr (std::is_same_v<Result, PartialResult>) {
        const Mask declined = nonzero_lanes(as<U>(value.declined)) << part * width;
        left_over |= active & declined;
        put(*result, part, active & ~declined, value.bits);
      } else if constexpr (std::is_same_v<Result, F>) {
        put(*result, part, active, as<U>(value));
        largest = larger(largest, as<U>(value) << 1);
      } else {
        put(*result, part, active, as<U>(value));
      }
    });
    // Which NaN a double operation gives is a matter for the scalar rule too.
    if (left_over != 0) {
      warp.active = left_over;
      run_scalar(warp, op);
      warp.active = active;
    }
    // Done apart and rarely, so that a chain of sums does not wait for it.
    if (std::is_same_v<Result, F> && lanes_at_least(largest, splat(lowest_nan << 1)) != 0)
      make_nans_canonical(*result, active);
  }

  template <std::size_t... index>
  static constexpr Handler handler(std::index_sequence<index...> /*indices*/) {
    return run<index...>;
  }
};

template <auto function, class Result, class... Arguments>
constexpr Entry entry_of(const char* opcodes, Result (* /*signature*/)(Arguments...)) {
  return {signature_of(opcodes, {is_wide<Result>, is_wide<Arguments>...}),
          Lanewise<function, Result, Arguments...>::handler(std::index_sequence_for<Arguments...>{})};
}

template <auto function>
constexpr Entry entry(const char* opcodes) {
  return entry_of<function>(opcodes, function);
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
