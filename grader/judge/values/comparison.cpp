#include "judge/values/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "judge/values/parallel.hpp"

namespace warpgrade::judge {
namespace {

void add_tiles(std::vector<Tile>& tiles, const std::vector<long>& rows, long columns, long width) {
  for (long first = 0; first < columns; first += width)
    tiles.push_back({rows, first, std::min(width, columns - first)});
}

std::vector<Tile> all_tiles(const Matrix& matrix) {
  constexpr long height = 256;
  std::vector<Tile> tiles;
  for (long first = 0; first < matrix.rows; first += height) {
    add_tiles(tiles, consecutive(first, std::min(height, matrix.rows - first)), matrix.columns, 512);
  }
  return tiles;
}

// Narrow tiles cost as much as ones a cache line wide, so whole strips are taken.
std::vector<Tile> some_written_tiles(const Tally& tally, std::uint64_t seed) {
  constexpr long height = 16;
  constexpr long width = 32;
  constexpr std::size_t wanted = 32;
  const Matrix& matrix = tally.actual();
  std::set<std::pair<long, long>> corners;
  for (long row = 0; row < matrix.rows; ++row) {
    const long start = row * matrix.columns;
    if (tally.written_among(start, matrix.columns) == 0) continue;
    for (long column = 0; column < matrix.columns; column += width) {
      if (tally.written_among(start + column, std::min(width, matrix.columns - column)) == 0) continue;
      corners.emplace(row / height * height, column);
    }
  }
  std::vector<std::pair<long, long>> left(corners.begin(), corners.end());
  std::vector<Tile> tiles;
  while (tiles.size() < wanted && !left.empty()) {
    seed = derive_seed(seed, "tile");
    std::swap(left[seed % left.size()], left.back());
    const auto [row, column] = left.back();
    left.pop_back();
    tiles.push_back({consecutive(row, std::min(height, matrix.rows - row)), column,
                     std::min(width, matrix.columns - column)});
  }
  return tiles;
}

void check_product(const Product& product, Tally& tally, Coverage coverage, std::uint64_t seed,
                   unsigned threads) {
  const Matrix& actual = tally.actual();
  std::vector<Tile> tiles;
  switch (coverage) {
    case Coverage::all: tiles = all_tiles(actual); break;
    case Coverage::written: tiles = some_written_tiles(tally, seed); break;
    case Coverage::projected:
      add_tiles(tiles, product.most_doubtful_rows(actual, 4, seed, threads), actual.columns, 256);
      break;
  }
  in_parallel(std::ssize(tiles), 1, threads, [&](long number, long) {
    const Tile& tile = tiles[number];
    const TileValues answer = product.evaluate(tile);
    for (std::size_t line = 0; line < tile.rows.size(); ++line) {
      const long first = tile.rows[line] * actual.columns + tile.first_column;
      const std::size_t at = line * tile.columns;
      if (answer.exact.empty()) {
        tally.check(first, tile.columns, &answer.values[at], &answer.scales[at]);
      } else {
        tally.check(first, tile.columns, reinterpret_cast<const std::byte*>(&answer.exact[at]));
      }
    }
  });
}

void check_elements(const Answer& answer, Tally& tally, unsigned threads) {
  const TypeFacts& type = facts(tally.actual().type);
  in_parallel(tally.actual().rows * tally.actual().columns, 1 << 20, threads, [&](long first, long count) {
    if (type.integer) {
      tally.check(first, count, answer.elements->data() + first * type.bytes);
    } else {
      tally.check(first, count, answer.elements->as<double>() + first, answer.scales.as<double>() + first);
    }
  });
}

void add_findings(const Mismatch& mismatch, long checked, std::vector<Finding>& findings) {
  const auto how_many = [&](long count, const char* what) {
    if (mismatch.total == 1) return std::string();
    return fmt::format(" ({} {} of {} {}elements)", count, what, checked,
                       checked == mismatch.total ? "" : "checked ");
  };
  const bool only_unwritten = mismatch.unwritten == mismatch.wrong;
  if (mismatch.unwritten > 0) {
    findings.push_back({.kind = FindingKind::unwritten_output,
                        .message = (only_unwritten ? mismatch.element : "part of " + mismatch.argument) +
                                   " was never written" + how_many(mismatch.unwritten, "unwritten"),
                        .cure =
                            "Check that the grid covers the whole output, rounding block counts up, and that "
                            "all of the result is stored or copied back."});
  }
  if (only_unwritten) return;
  findings.push_back(
      {.kind = FindingKind::mismatch,
       .message = fmt::format("{} is {}, expected {}{}{}", mismatch.element, mismatch.got, mismatch.expected,
                              mismatch.bound.empty() ? "" : " within " + mismatch.bound,
                              how_many(mismatch.wrong, "wrong"))});
}

}  // namespace

Comparison compare_outputs(const Oracle& oracle, const Inputs& inputs, const Outputs& outputs,
                           Coverage coverage, std::uint64_t seed, unsigned threads) {
  const Task& task = oracle.task();
  const Answers answers = oracle.answer(inputs);
  Comparison result;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (!argument.is_compared()) continue;
    Tally tally(task, argument, inputs.scalars, outputs[index], inputs.buffers[index].data(),
                coverage == Coverage::written);
    const Answer& answer = answers.by_argument[index];
    if (answer.product) {
      check_product(*answer.product, tally, coverage, seed, threads);
    } else if (answer.elements) {
      check_elements(answer, tally, threads);
    }
    const long size = argument.elements(inputs.scalars);
    const std::optional<Mismatch> mismatch = tally.mismatch();
    if (coverage == Coverage::written) {
      const long written = tally.written_among(0, size);
      result.written += written;
      result.checked += std::min(written, tally.checked());
    } else {
      result.written += coverage == Coverage::all ? size - (mismatch ? mismatch->unwritten : 0) : 0;
      result.checked += answer.product ? tally.checked() : size;
    }
    if (!mismatch) continue;
    result.wrong += mismatch->wrong;
    add_findings(*mismatch, tally.checked(), result.findings);
    if (!result.mismatch && coverage == Coverage::all) result.mismatch = mismatch;
  }
  // The task's own comparison needs whole outputs.
  if (coverage == Coverage::written) return result;
  if (const auto rejection = oracle.compare(inputs, outputs)) {
    ++result.wrong;
    const std::string element =
        element_name(task.arguments[rejection->argument], inputs.scalars, rejection->index);
    result.findings.push_back({.kind = FindingKind::mismatch, .message = element + ": " + rejection->reason});
  }
  return result;
}

std::vector<Finding> changed_inputs(const Task& task, const Inputs& inputs, const Outputs& outputs) {
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    const Memory& given = inputs.buffers[index];
    if (!argument.must_not_change() || given.size() == 0) continue;
    if (std::memcmp(given.data(), outputs[index], given.size()) == 0) continue;
    const long byte =
        std::mismatch(given.data(), given.data() + given.size(), outputs[index]).first - given.data();
    const long element = byte / static_cast<long>(facts(argument.type).bytes);
    findings.push_back(
        {.kind = FindingKind::input_modified,
         .message = fmt::format("the input {} was changed, first at {}", argument.name,
                                element_name(argument, inputs.scalars, element)),
         .cure = "Leave the inputs as they are. For a rearranged copy, allocate a buffer of your own."});
  }
  return findings;
}

}  // namespace warpgrade::judge
