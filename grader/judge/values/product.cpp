#include "judge/values/product.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "judge/values/arithmetic.hpp"
#include "judge/values/inputs.hpp"
#include "judge/values/parallel.hpp"

namespace warpgrade::judge {
namespace {

void load(const Matrix& matrix, long row, long column, long count, double* to) {
  arithmetic().to_doubles(matrix.type, element_at(matrix, row * matrix.columns + column), to, count);
}

void load(const Matrix& matrix, long row, long column, long count, std::uint32_t* to) {
  std::memcpy(to, element_at(matrix, row * matrix.columns + column), count * sizeof *to);
}

void take_magnitudes(std::vector<double>& values) {
  for (double& value : values) value = std::fabs(value);
}

// Converts the operands a slice at a time, so that no copy of a whole matrix is made.
template <typename T>
void multiply_tile(const Product& product, const Tile& tile, std::vector<T>& values, std::vector<T>* scales) {
  constexpr long slice = 256;
  const long rows = std::ssize(tile.rows);
  values.resize(rows * tile.columns);
  if (scales != nullptr) scales->resize(values.size());
  std::vector<T> left;
  std::vector<T> right;
  for (long start = 0; start < product.right.rows; start += slice) {
    const long depth = std::min(slice, product.right.rows - start);
    left.resize(rows * depth);
    right.resize(depth * tile.columns);
    for (long row = 0; row < rows; ++row)
      load(product.left, tile.rows[row], start, depth, &left[row * depth]);
    for (long row = 0; row < depth; ++row) {
      load(product.right, start + row, tile.first_column, tile.columns, &right[row * tile.columns]);
    }
    arithmetic().multiply_add(left.data(), right.data(), values.data(), rows, tile.columns, depth);
    if constexpr (std::is_same_v<T, double>) {
      if (scales == nullptr) continue;
      take_magnitudes(left);
      take_magnitudes(right);
      arithmetic().multiply_add(left.data(), right.data(), scales->data(), rows, tile.columns, depth);
    }
  }
}

template <typename T>
std::vector<T> times_vector(const Matrix& matrix, const std::vector<T>& vector, unsigned threads) {
  std::vector<T> result(matrix.rows);
  in_parallel(matrix.rows, 256, threads, [&](long first, long count) {
    std::vector<T> line(matrix.columns);
    for (long row = first; row < first + count; ++row) {
      load(matrix, row, 0, matrix.columns, line.data());
      arithmetic().multiply_add(line.data(), vector.data(), &result[row], 1, 1, matrix.columns);
    }
  });
  return result;
}

template <typename T>
std::vector<double> row_doubts(const Product& product, const Matrix& claimed, std::uint64_t seed,
                               unsigned threads) {
  std::vector<std::uint32_t> bits(claimed.columns);
  fill_randomly({bits.data(), ElementType::uint32, 1, claimed.columns}, {0, 0x1p32 - 1}, seed, 1);
  // No weight may hide an error: integers are odd, and the others at least 1 in magnitude.
  std::vector<T> weights;
  for (const std::uint32_t word : bits) {
    if constexpr (std::is_same_v<T, double>) {
      weights.push_back((1 + word * 0x1p-32) * (word & 1 ? 1 : -1));
    } else {
      weights.push_back(word | 1);
    }
  }
  const std::vector<T> wanted =
      times_vector(product.left, times_vector(product.right, weights, threads), threads);
  const std::vector<T> found = times_vector(claimed, weights, threads);
  std::vector<double> doubts;
  for (std::size_t row = 0; row < found.size(); ++row) {
    const double gap = std::fabs(static_cast<double>(found[row]) - static_cast<double>(wanted[row]));
    doubts.push_back(std::isnan(gap) ? INFINITY : gap);
  }
  return doubts;
}

}  // namespace

TileValues Product::evaluate(const Tile& tile) const {
  TileValues result;
  if (facts(left.type).integer) {
    multiply_tile<std::uint32_t>(*this, tile, result.exact, nullptr);
  } else {
    multiply_tile(*this, tile, result.values, &result.scales);
  }
  return result;
}

std::vector<long> Product::most_doubtful_rows(const Matrix& claimed, long count, std::uint64_t seed,
                                              unsigned threads) const {
  const std::vector<double> doubts = facts(left.type).integer
                                         ? row_doubts<std::uint32_t>(*this, claimed, seed, threads)
                                         : row_doubts<double>(*this, claimed, seed, threads);
  std::vector<long> rows = consecutive(0, claimed.rows);
  std::ranges::stable_sort(rows, [&](long one, long other) { return doubts[one] > doubts[other]; });
  rows.resize(std::min(count, claimed.rows));
  return rows;
}

std::vector<long> consecutive(long first, long count) {
  std::vector<long> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace warpgrade::judge
