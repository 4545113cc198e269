#pragma once

#include "cpu_device/lanes/tiles.hpp"
#include "cpu_device/simd/doubles.hpp"

// Tensor products that are computed in doubles.
namespace warpgrade::cpu_device::simd {
namespace {

// m8n8k4 on f64, rounded to nearest. Lane 4i + k has element k of A's row i and of B's column i, and
// lane 4i + j has the sums for row i and columns 2j and 2j + 1.
[[gnu::flatten]] void multiply_doubles(Warp& warp, const Op& op) {
  if (warp.active != all_lanes) return run_matrix_product(warp, op);
  const Value* arguments = op.info->arguments.data();
  const Row* a = &warp.rows[arguments[0].row];
  const Row* b = &warp.rows[arguments[1].row];
  D sums[2][parts];  // NOLINT(modernize-avoid-c-arrays)
  unrolled<2 * parts>(
      [&](u32 at) { sums[at % 2][at / 2] = operand<D>(&warp.rows[arguments[2 + at % 2].row], at / 2); });
  for (u32 k = 0; k < 4; ++k) {
    unrolled<2>([&](u32 odd) {
      const auto of_b = [&](u32 word) {
        const u32* first = &b[word][4 * odd + k];
        return as<U>(repeated_four(Four{first[0], first[8], first[16], first[24]}));
      };
      const D right = doubles_of({of_b(0), of_b(1)});
      for_each_part([&](u32 part) {
        const auto of_a = [&](u32 word) { return one_of_each_four(vectors_of(a[word])[part], k); };
        sums[odd][part] = fused_doubles(doubles_of({of_a(0), of_a(1)}), right, sums[odd][part]);
      });
    });
  }

  const auto words = [&](u32 at) { return words_of(sums[at % 2][at / 2]); };
  U largest{};
  unrolled<2 * parts>([&](u32 at) { largest = larger(largest, words(at).high << 1); });
  // Which NaN comes out is a matter for the scalar rule.
  if (lanes_at_least(largest, splat(infinite_double << 1)) != 0) return run_matrix_product(warp, op);
  unrolled<2 * parts>([&](u32 at) {
    Row* result = &warp.rows[op.info->results[at % 2].row];
    vectors_of(result[0])[at / 2] = words(at).low;
    vectors_of(result[1])[at / 2] = words(at).high;
  });
}

}  // namespace
}  // namespace warpgrade::cpu_device::simd
