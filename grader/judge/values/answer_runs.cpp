#include "judge/values/answer_runs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "judge/values/arithmetic.hpp"
#include "judge/values/parallel.hpp"

namespace warpgrade::judge {
namespace {

// Runs and tiles stay in the cache, and a thread gets enough work to be worth starting.
constexpr long run_length = 1024;
constexpr long elements_per_thread = 1 << 18;
constexpr long tile_height = 256;
constexpr long tile_width = 512;

using RunBuffer = std::array<double, run_length>;

ElementType packed_type(const Matrix& output) {
  return output.type == ElementType::float64 ? ElementType::float64 : ElementType::float32;
}

void visit_scaled(long first, long count, const double* values, const double* scales,
                  const ErrorBound& bound_of, const RunVisitor& visit) {
  RunBuffer bounds;
  for (long start = 0; start < count; start += run_length) {
    const long length = std::min(run_length, count - start);
    for (long at = 0; at < length; ++at) bounds[at] = bound_of.at(scales[start + at]);
    visit({first + start, length, values + start, bounds.data()});
  }
}

void visit_packed(const std::byte* packed, const Matrix& output, long first, long count,
                  const RunVisitor& visit) {
  const TypeFacts& type = facts(packed_type(output));
  RunBuffer values;
  RunBuffer bounds;
  for (long start = first; start < first + count; start += run_length) {
    const long length = std::min(run_length, first + count - start);
    arithmetic().to_doubles(type.type, packed + start * type.bytes, values.data(), length);
    arithmetic().to_doubles(type.type, packed + (output.rows * output.columns + start) * type.bytes,
                            bounds.data(), length);
    visit({start, length, values.data(), bounds.data()});
  }
}

template <typename T>
void pack_run(const AnswerRun& run, T* values, T* bounds) {
  constexpr double rounding_up = 1 + std::numeric_limits<T>::epsilon();
  for (long at = 0; at < run.count; ++at) {
    const T value = values[run.first + at] = static_cast<T>(run.values[at]);
    const double moved = std::isfinite(value) ? std::fabs(value - run.values[at]) : 0;
    bounds[run.first + at] = static_cast<T>((run.bounds[at] + moved) * rounding_up);
  }
}

}  // namespace

void visit_rows(const Product& product, const std::vector<long>& rows, const ErrorBound& bound_of,
                unsigned threads, const RunVisitor& visit) {
  const long columns = product.right.columns;
  std::vector<Tile> tiles;
  for (long top = 0; top < std::ssize(rows); top += tile_height) {
    const std::vector band(rows.begin() + top, rows.begin() + std::min(top + tile_height, std::ssize(rows)));
    for (long left = 0; left < columns; left += tile_width)
      tiles.push_back({band, left, std::min(tile_width, columns - left)});
  }
  in_parallel(std::ssize(tiles), 1, threads, [&](long number, long) {
    const Tile& tile = tiles[number];
    const TileValues answer = product.evaluate(tile);
    for (std::size_t line = 0; line < tile.rows.size(); ++line) {
      const long first = tile.rows[line] * columns + tile.first_column;
      const std::size_t at = line * tile.columns;
      if (answer.exact.empty()) {
        visit_scaled(first, tile.columns, &answer.values[at], &answer.scales[at], bound_of, visit);
      } else {
        visit({.first = first,
               .count = tile.columns,
               .exact = reinterpret_cast<const std::byte*>(&answer.exact[at])});
      }
    }
  });
}

void visit_answer(const Answer& answer, const Matrix& output, const ErrorBound& bound_of, unsigned threads,
                  const RunVisitor& visit) {
  if (answer.product)
    return visit_rows(*answer.product, consecutive(0, output.rows), bound_of, threads, visit);
  if (!answer.packed && !answer.elements) return;
  const Memory& elements = answer.packed ? *answer.packed : *answer.elements;
  const TypeFacts& type = facts(output.type);
  in_parallel(output.rows * output.columns, elements_per_thread, threads, [&](long first, long count) {
    if (type.integer) {
      visit({.first = first, .count = count, .exact = elements.data() + first * type.bytes});
    } else if (answer.packed) {
      visit_packed(elements.data(), output, first, count, visit);
    } else {
      visit_scaled(first, count, elements.as<double>() + first, answer.scales.as<double>() + first, bound_of,
                   visit);
    }
  });
}

std::size_t packed_bytes(const Matrix& output) {
  const TypeFacts& type = facts(output.type);
  return output.rows * output.columns * (type.integer ? type.bytes : 2 * facts(packed_type(output)).bytes);
}

void pack_answer(const Answer& answer, const Matrix& output, const ErrorBound& bound_of, unsigned threads,
                 std::byte* packed) {
  const std::size_t size = facts(output.type).bytes;
  std::byte* bounds = packed + packed_bytes(output) / 2;
  visit_answer(answer, output, bound_of, threads, [&](const AnswerRun& run) {
    if (run.exact != nullptr) {
      std::memcpy(packed + run.first * size, run.exact, run.count * size);
    } else if (packed_type(output) == ElementType::float64) {
      pack_run(run, reinterpret_cast<double*>(packed), reinterpret_cast<double*>(bounds));
    } else {
      pack_run(run, reinterpret_cast<float*>(packed), reinterpret_cast<float*>(bounds));
    }
  });
}

}  // namespace warpgrade::judge
