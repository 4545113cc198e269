#include "cpu_device/lanes/products.hpp"
#include "cpu_device/lanes/tiles.hpp"

namespace warpgrade::cpu_device {

namespace simd {
namespace {

[[gnu::flatten]] void add_products(const Form& form, const double* a, const double* b, double* sums) {
  using Unaligned [[gnu::vector_size(sizeof(Doubles)), gnu::aligned(8), gnu::may_alias]] = double;
  const std::size_t columns = form.n;
  const std::size_t depth = form.k;
  for (std::size_t row = 0; row < form.m; row += tile_lines) {
    for (std::size_t column = 0; column < columns; column += width / 2) {
      Doubles totals[tile_lines];  // NOLINT(modernize-avoid-c-arrays)
      unrolled<tile_lines>([&](u32 line) { totals[line] = Doubles{}; });
      for (std::size_t k = 0; k < depth; ++k) {
        const Doubles right = *reinterpret_cast<const Unaligned*>(b + k * columns + column);
        unrolled<tile_lines>([&](u32 line) {
          totals[line] = plus_product(totals[line], a[(row + line) * depth + k] - Doubles{}, right);
        });
      }
      unrolled<tile_lines>([&](u32 line) {
        *reinterpret_cast<Unaligned*>(sums + (row + line) * columns + column) += totals[line];
      });
    }
  }
}

}  // namespace
}  // namespace simd

constexpr Products WARPGRADE_INSTRUCTION_SET::products{simd::add_products};

}  // namespace warpgrade::cpu_device
