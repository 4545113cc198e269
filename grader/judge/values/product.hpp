#pragma once

#include <cstdint>
#include <vector>
#include <warpgrade/oracle.hpp>

namespace warpgrade::judge {

// Some rows of a matrix, not always neighbours, within a range of columns.
struct Tile {
  std::vector<long> rows;
  long first_column = 0;
  long columns = 0;
};

// A tile's elements, row by row: `exact` for an integer product, the other two otherwise.
struct TileValues {
  std::vector<std::uint32_t> exact;
  std::vector<double> values;
  std::vector<double> scales;  // Sums of |left| |right|.
};

// A matrix product of which only the wanted parts are ever computed.
struct Product {
  Matrix left;
  Matrix right;

  TileValues evaluate(const Tile& tile) const;

  // The rows of `claimed` that differ most from the product when both are multiplied by a random vector. That
  // takes time in proportion to the matrices' size, and an error anywhere in a row moves it up the list.
  std::vector<long> most_doubtful_rows(const Matrix& claimed, long count, std::uint64_t seed,
                                       unsigned threads) const;
};

std::vector<long> consecutive(long first, long count);

}  // namespace warpgrade::judge
