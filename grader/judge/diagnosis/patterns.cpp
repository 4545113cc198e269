#include "judge/diagnosis/patterns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpgrade::judge {
namespace {

// Another way to find an element from its row and column. It gives a negative index for none.
struct Layout {
  std::string description;
  std::string cure;
  std::function<long(long, long)> index_of;
  std::string opposite;  // Of a shift: the description of the one that undoes it.

  bool is_shift() const { return !opposite.empty(); }
};

// The task's name for a length, or else the number.
std::string length_name(const Scalars& scalars, long length) {
  std::vector<std::string> names;
  for (const auto& [name, value] : scalars) {
    if (value == static_cast<double>(length)) names.push_back(name);
  }
  return names.size() == 1 ? names.front() : std::to_string(length);
}

// The likeliest first.
std::vector<Layout> layouts_of(const Task& task, const Argument& argument, const Scalars& scalars) {
  // Covers an index that is off by a warp or a tile.
  constexpr long farthest_shift = 64;
  const Matrix matrix = matrix_of(argument, scalars, nullptr);
  const long rows = matrix.rows;
  const long columns = matrix.columns;
  const std::string& width = argument.shape.back().text;
  const std::string formula =
      task.has_choices()
          ? fmt::format("Check how this case wants {} to be laid out.", argument.name)
          : fmt::format("{0} is stored row by row: the element in row r and column c is {0}[r * {1} + c].",
                        argument.name, width.find(' ') == std::string::npos ? width : "(" + width + ")");
  std::set<long> lengths;
  for (const Argument& other : task.arguments) {
    for (const long side : other.is_buffer() ? other.dimensions(scalars) : std::vector<long>())
      lengths.insert(side);
  }
  std::vector<Layout> layouts;
  if (argument.shape.size() > 1) {
    layouts.push_back({"transposed", formula, [=](long row, long column) { return column * rows + row; }});
    layouts.push_back({"transposed", formula,
                       [=](long row, long column) { return row < columns ? column * columns + row : -1; }});
    for (const long length : lengths) {
      const std::string description =
          fmt::format("with a row length of {}, not {}", length_name(scalars, length), width);
      if (length != columns)
        layouts.push_back(
            {description, formula, [=](long row, long column) { return row * length + column; }});
    }
    for (const long length : lengths)
      layouts.push_back(
          {"transposed", formula, [=](long row, long column) { return column * length + row; }});
  }
  for (long distance = 1; distance <= farthest_shift; ++distance) {
    for (const long shift : {distance, -distance}) {
      const auto steps = [&](const char* unit) {
        return fmt::format("{} {}{}", distance, unit, distance > 1 ? "s" : "");
      };
      const auto add = [&](const std::string& way, const std::function<long(long, long)>& index_of) {
        layouts.push_back({fmt::format("shifted {} by {}", shift > 0 ? "forward" : "back", way),
                           "Check where the index starts, and each offset that is added to it.", index_of,
                           fmt::format("shifted {} by {}", shift > 0 ? "back" : "forward", way)});
      };
      if (rows > 1)
        add(steps("row"), [=](long row, long column) { return (row + shift) * columns + column; });
      add(steps("element"), [=](long row, long column) { return row * columns + column + shift; });
      if (rows == 1) continue;
      add(steps("row") + " and " + steps("column"), [=](long row, long column) {
        return column + shift >= 0 && column + shift < columns ? (row + shift) * columns + column + shift
                                                               : -1;
      });
    }
  }
  return layouts;
}

std::optional<Pattern> misplaced_results(const Task& task, const Scalars& scalars, const Argument& argument,
                                         const OutputValues& values) {
  const long columns = argument.dimensions(scalars).back();
  const long count = std::ssize(values.got);
  // Answers that repeat would fit any layout.
  if (std::ssize(std::set(values.expected.begin(), values.expected.end())) < count * 3 / 4)
    return std::nullopt;
  for (const Layout& layout : layouts_of(task, argument, scalars)) {
    long moved = 0;
    for (long index = 0; index < count; ++index) {
      const long place = layout.index_of(index / columns, index % columns);
      moved += place >= 0 && place < count && place != index && values.holds(place, index) &&
                       !values.holds(place, place)
                   ? 1
                   : 0;
    }
    if (moved < std::max(2L, count * 2 / 5)) continue;
    return Pattern{
        fmt::format("the values of {} are right, but are stored {}", argument.name, layout.description),
        layout.cure, Pattern::Site::stores, !layout.is_shift(), layout.is_shift()};
  }
  return std::nullopt;
}

// The coordinates along the axis in which a part differs from the whole, so that each is one term of the sum.
std::pair<std::vector<long>, std::vector<long>> terms_of(const Dependence& dependence, long columns) {
  const auto along = [&](const std::set<long>& elements, bool rows) {
    std::set<long> coordinates;
    for (const long element : elements) coordinates.insert(rows ? element / columns : element % columns);
    return std::vector(coordinates.begin(), coordinates.end());
  };
  const bool rows = along(dependence.actual, true) != along(dependence.needed, true);
  return {along(dependence.actual, rows), along(dependence.needed, rows)};
}

std::optional<Pattern> missing_terms(const Dependence& dependence, long columns) {
  const auto [kept, all] = terms_of(dependence, columns);
  const std::size_t count = kept.size();
  if (count == 0 || count == all.size()) return std::nullopt;
  const bool keeps_start = std::equal(kept.begin(), kept.end(), all.begin());
  const bool keeps_end = std::equal(kept.rbegin(), kept.rend(), all.rbegin());
  constexpr const char* keep_adding =
      "Set the sum to zero once, before all loops, and then only add to it, with +=.";
  if (count + 1 == all.size() && count > 1 && (keeps_start || keeps_end)) {
    return Pattern{fmt::format("the {} term is missing", keeps_start ? "last" : "first"),
                   keeps_start ? "Check where the loop ends, and the guards on the loads."
                               : "Check where the loop starts.",
                   keeps_start ? Pattern::Site::end : Pattern::Site::loads};
  }
  if (keeps_start) {
    const bool lacks_last_tile = count % 4 == 0 && all.size() - count < (count & -count) / 2;
    return Pattern{
        fmt::format("only the first {} of the {} terms {} in the result{}", count, all.size(),
                    count > 1 ? "are" : "is", lacks_last_tile ? ": the last, partial tile is missing" : ""),
        lacks_last_tile
            ? "Round the number of tiles up, and let the loads give zero for what lies past the edge."
            : "Check the loop's end and step, and that the index moves on by one tile in each iteration.",
        Pattern::Site::end};
  }
  if (keeps_end && count == 1)
    return Pattern{fmt::format("only the last of the {} terms is kept", all.size()), keep_adding,
                   Pattern::Site::sum};
  if (keeps_end && 2 * count <= all.size())
    return Pattern{fmt::format("only the last tile is kept: {} of the {} terms", count, all.size()),
                   keep_adding, Pattern::Site::sum};
  if (keeps_end)
    return Pattern{fmt::format("the first {} of the {} terms are missing", all.size() - count, all.size()),
                   "Check where the loop starts."};
  return Pattern{fmt::format("only {} of the {} terms are in the result", count, all.size()),
                 "Check the step of each loop against the work of one iteration."};
}

std::optional<Pattern> surplus_terms(const Dependence& dependence, const Argument& argument,
                                     const Matrix& matrix) {
  // A loop seldom runs past its end by more than a tile.
  constexpr long most_surplus = 128;
  for (const long step : {1L, matrix.columns, -1L, -matrix.columns}) {
    std::set<long> reached = dependence.needed;
    for (long surplus = 1; surplus <= most_surplus && reached.size() < dependence.actual.size(); ++surplus) {
      for (const long element : dependence.needed) {
        if (const long next = element + surplus * step; next >= 0 && next < matrix.rows * matrix.columns)
          reached.insert(next);
      }
      if (reached != dependence.actual) continue;
      return Pattern{
          fmt::format("{} too many {} read from {}, {}",
                      surplus > 1 ? fmt::format("{} terms", surplus) : "one term", surplus > 1 ? "are" : "is",
                      argument.name,
                      step > 0 ? "from what lies next in its allocation" : "from what lies before"),
          surplus > 1
              ? "Guard the loads of the last tile, with zero for what lies past the edge."
              : "Check the bounds of the loop, and of the guards: an index stays below the length, with <.",
          Pattern::Site::loads, true};
    }
  }
  return std::nullopt;
}

// The other way to find elements that leads from the needed ones to the actual ones.
std::optional<Layout> layout_in(const Task& task, const Scalars& scalars, const Dependence& dependence) {
  const Argument& argument = task.arguments[dependence.input];
  const Matrix matrix = matrix_of(argument, scalars, nullptr);
  for (const Layout& layout : layouts_of(task, argument, scalars)) {
    std::set<long> moved;
    for (const long element : dependence.needed) {
      const long place = layout.index_of(element / matrix.columns, element % matrix.columns);
      if (place >= 0 && place < matrix.rows * matrix.columns) moved.insert(place);
    }
    if (moved == dependence.actual && (moved.size() > 1 || dependence.needed.size() == 1)) return layout;
  }
  return std::nullopt;
}

bool only_lacks(const Dependence& dependence) {
  return std::ranges::includes(dependence.needed, dependence.actual);
}

// A window that is shifted past an edge loses elements. The rest meet other weights, as if those were shifted
// the other way.
std::optional<Pattern> shifted_window(const Task& task, const Scalars& scalars, const Argument& argument,
                                      const Dependence& weights) {
  const std::optional<Layout> layout = layout_in(task, scalars, weights);
  if (!layout || !layout->is_shift()) return std::nullopt;
  return Pattern{fmt::format("{} is read {}", argument.name, layout->opposite), layout->cure,
                 Pattern::Site::loads, false, true};
}

std::string factor_name(double factor) {
  constexpr double rounding = 1e-4;
  const double divisor = std::round(1 / factor);
  return divisor > 1 && std::fabs(factor * divisor - 1) < rounding ? fmt::format("1/{}", divisor)
                                                                   : fmt::format("{:.4g}", factor);
}

// A single value is always off by some factor, so only a whole one tells anything.
std::optional<Pattern> whole_multiple(const Argument& argument, const OutputValues& values) {
  // Any result is near some multiple of an answer that is not far above its tolerance.
  constexpr double largest_factor = 4096;
  const double factor = std::round(values.got[0] / values.expected[0]);
  if (!(factor >= 2 && factor <= largest_factor) || facts(argument.type).integer ||
      std::fabs(values.got[0] / factor - values.expected[0]) > values.bounds[0])
    return std::nullopt;
  return Pattern{fmt::format("{} is scaled: it is {} times what it should be", argument.name, factor),
                 "Look for terms that are added more than once, as when every thread adds its block's sum.",
                 Pattern::Site::sum};
}

}  // namespace

Pattern rounded_to_whole_numbers(const Argument& output) {
  return {fmt::format("the values of {} are rounded to whole numbers", output.name),
          "Look for a sum, a tile or a cast with an integer type.", Pattern::Site::rounding};
}

std::optional<Pattern> pattern_in_values(const Task& task, const Scalars& scalars, std::size_t output,
                                         const OutputValues& values) {
  constexpr double coarse_rounding = 1000;  // In tolerances: half precision beside single.
  const Argument& argument = task.arguments[output];
  const auto for_all = [&](const std::function<bool(double, double, double)>& holds) {
    for (std::size_t index = 0; index < values.got.size(); ++index) {
      if (!holds(values.got[index], values.expected[index], values.bounds[index])) return false;
    }
    return true;
  };
  if (values.got.size() == 1) return whole_multiple(argument, values);
  if (for_all([](double got, double, double) { return got == 0; })) return std::nullopt;
  if (for_all([](double got, double, double) { return got == std::floor(got); }) &&
      !for_all([](double, double expected, double) { return expected == std::floor(expected); }))
    return rounded_to_whole_numbers(argument);
  const auto largest =
      std::ranges::max_element(values.expected, {}, [](double value) { return std::fabs(value); }) -
      values.expected.begin();
  const double factor = values.got[largest] / values.expected[largest];
  if (std::fabs(factor - 1) > 0.01 && for_all([&](double got, double expected, double bound) {
        return std::fabs(got / factor - expected) <= 4 * bound + 1e-9 * std::fabs(expected);
      })) {
    return Pattern{fmt::format("each value of {} is scaled: it is {} times what it should be", argument.name,
                               factor_name(factor)),
                   "Look for a wrong sign or factor, or for terms that are added more than once.",
                   Pattern::Site::factor};
  }
  const double excess = values.got[0] - values.expected[0];
  if (!values.holds(0, 0) && for_all([&](double got, double expected, double bound) {
        return std::fabs(got - expected - excess) <= bound + values.bounds[0];
      })) {
    return Pattern{fmt::format("each value of {} is off by {:.4g}", argument.name, excess),
                   "Check the value that the sum starts from.", Pattern::Site::sum};
  }
  if (for_all([&](double got, double expected, double bound) {
        return std::fabs(got - expected) <=
               std::min(coarse_rounding * bound, 0.01 * std::fabs(values.expected[largest]));
      })) {
    return Pattern{
        fmt::format("the values of {} are close, but less precise than the task needs", argument.name),
        "Look for a value that passes through a narrower type, or for a fast approximation.",
        Pattern::Site::sum};
  }
  return misplaced_results(task, scalars, argument, values);
}

std::optional<Pattern> pattern_in(const Task& task, const Scalars& scalars, const Dependence& dependence,
                                  const std::vector<Dependence>& all) {
  const Argument& argument = task.arguments[dependence.input];
  const Matrix matrix = matrix_of(argument, scalars, nullptr);
  if (dependence.actual == dependence.needed || dependence.needed.empty()) return std::nullopt;
  if (dependence.actual.empty()) {
    const auto is_right = [](const Dependence& it) { return !it.needed.empty() && it.actual == it.needed; };
    if (std::ranges::none_of(all, is_right)) return std::nullopt;
    return Pattern{
        fmt::format("{} is left out of the result", argument.name),
        fmt::format("Check that {} is loaded, and that nothing overwrites those values before they are used.",
                    argument.name)};
  }
  if (only_lacks(dependence)) {
    const auto other = std::ranges::find_if_not(all, only_lacks);
    // A window that covers the whole input also lacks elements when its rows are too short.
    if (auto pattern = other == all.end() ? missing_terms(dependence, matrix.columns)
                                          : shifted_window(task, scalars, argument, *other))
      return pattern;
  } else if (std::ranges::includes(dependence.actual, dependence.needed)) {
    return surplus_terms(dependence, argument, matrix);
  }
  const std::optional<Layout> layout = layout_in(task, scalars, dependence);
  const auto is_cut = [](const Dependence& it) { return it.actual != it.needed && only_lacks(it); };
  if (!layout || (layout->is_shift() && std::ranges::any_of(all, is_cut))) return std::nullopt;
  const char* verb = layout->description.starts_with("with") ? "indexed" : "read";
  return Pattern{fmt::format("{} is {} {}", argument.name, verb, layout->description), layout->cure,
                 Pattern::Site::loads, !layout->is_shift(), layout->is_shift()};
}

std::string elements_name(const Argument& argument, const Scalars& scalars, const std::set<long>& elements) {
  constexpr std::size_t most_listed = 4;
  if (elements.empty()) return "no element of " + argument.name;
  const std::vector<long> shape = argument.dimensions(scalars);
  std::string block;
  std::size_t block_size = 1;
  long stride = 1;
  for (auto side = shape.rbegin(); side != shape.rend(); stride *= *side++) {
    const auto coordinate = [&](long element) { return element / stride % *side; };
    const auto [low, high] = std::ranges::minmax(elements, {}, coordinate);
    block.insert(0, coordinate(low) == coordinate(high)
                        ? fmt::format("[{}]", coordinate(low))
                        : fmt::format("[{}..{}]", coordinate(low), coordinate(high)));
    block_size *= coordinate(high) - coordinate(low) + 1;
  }
  if (block_size == elements.size()) return argument.name + block;
  const auto name = [&](long element) { return element_name(argument, scalars, element); };
  if (*elements.rbegin() - *elements.begin() + 1 == std::ssize(elements))
    return fmt::format("the {} elements from {} to {}", elements.size(), name(*elements.begin()),
                       name(*elements.rbegin()));
  std::vector<std::string> names;
  for (auto element = elements.begin(); element != elements.end() && names.size() < most_listed; ++element)
    names.push_back(name(*element));
  const std::size_t rest = elements.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "), rest > 0 ? fmt::format(" and {} more", rest) : "");
}

}  // namespace warpgrade::judge
