#include "judge/values/output_comparer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/protocol.hpp"
#include "judge/values/arithmetic.hpp"

namespace warpgrade::judge {
namespace {

constexpr long batch_length = 1024;

std::vector<long> coordinates(const std::vector<long>& shape, long index) {
  std::vector<long> result(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= std::max(1L, shape[axis])) {
    result[axis] = index % std::max(1L, shape[axis]);
  }
  return result;
}

}  // namespace

std::string element_name(const Argument& argument, const Scalars& scalars, long index) {
  std::string text = argument.name;
  for (const long coordinate : coordinates(argument.dimensions(scalars), index))
    text += fmt::format("[{}]", coordinate);
  return text;
}

OutputComparer::OutputComparer(const Argument& argument, const Scalars& scalars, const ErrorBound& bound,
                               std::string_view ignored, const std::byte* actual, const std::byte* before)
    : argument_(argument),
      scalars_(scalars),
      actual_(matrix_of(argument, scalars, actual)),
      before_(before),
      bound_(bound),
      ignored_(ignored),
      marks_(actual_.rows * actual_.columns) {}

bool OutputComparer::is_written(long index) const {
  static const std::vector poison(sizeof(double), std::byte{harness::poison_byte});
  const std::size_t size = facts(actual_.type).bytes;
  return std::memcmp(element_at(actual_, index), before_ != nullptr ? before_ + index * size : poison.data(),
                     size) != 0;
}

void OutputComparer::check(const AnswerRun& run) {
  run.exact != nullptr ? check_integers(run) : check_reals(run);
}

void OutputComparer::check_reals(const AnswerRun& run) {
  Found found;
  for (long start = 0; start < run.count; start += batch_length) {
    const long length = std::min(batch_length, run.count - start);
    double got[batch_length];
    arithmetic().to_doubles(actual_.type, element_at(actual_, run.first + start), got, length);
    for (long at = start; at < start + length; ++at) {
      // Written so that a NaN fails, and so that an infinity meets only itself, however wide the bound.
      const double value = got[at - start];
      const double gap = std::fabs(value - run.values[at]);
      if (value == run.values[at] || (gap <= run.bounds[at] && gap < INFINITY)) continue;
      note_difference(run.first + at, found);
    }
  }
  const std::scoped_lock lock(mutex_);
  if (!merge(found, run.count)) return;
  const long at = found.first - run.first;
  first_expected_ = fmt::format("{:.{}g}", run.values[at], actual_.type == ElementType::float64 ? 17 : 8);
  first_bound_ = std::isfinite(run.values[at]) ? fmt::format("{:.2g}", run.bounds[at]) : "";
}

void OutputComparer::check_integers(const AnswerRun& run) {
  const std::size_t size = facts(actual_.type).bytes;
  const std::byte* got = element_at(actual_, run.first);
  const auto expected = [&](long at) { return element_value(actual_.type, run.exact + at * size); };
  const auto bound = [&](long at) { return bound_.at(std::fabs(static_cast<double>(expected(at)))); };
  Found found;
  if (std::memcmp(got, run.exact, run.count * size) != 0) {
    for (long at = 0; at < run.count; ++at) {
      if (std::fabs(element_value(actual_.type, got + at * size) - expected(at)) > bound(at))
        note_difference(run.first + at, found);
    }
  }
  const std::scoped_lock lock(mutex_);
  if (!merge(found, run.count)) return;
  const long at = found.first - run.first;
  first_expected_ = element_text(actual_.type, run.exact + at * size);
  first_bound_ = bound(at) < 1 ? "" : fmt::format("{:.0f}", std::floor(bound(at)));
}

void OutputComparer::note_difference(long index, Found& found) {
  if (!ignored_.empty() && ignored_[index] != 0) return;
  const bool written = is_written(index);
  // A byte of poison is an ordinary value too.
  const bool is_poison =
      !written && before_ == nullptr && (facts(actual_.type).bytes > 1 || argument_.is_bool());
  if (bound_.outliers > 0 && !found.has_non_result)
    found.has_non_result = is_poison || std::isnan(element_value(actual_.type, element_at(actual_, index)));
  marks_.as<Mark>()[index] = written ? Mark::wrong : Mark::unwritten;
  ++found.wrong;
  found.unwritten += written ? 0 : 1;
  if (found.first < 0) found.first = index;
}

bool OutputComparer::merge(const Found& found, long count) {
  checked_ += count;
  total_.wrong += found.wrong;
  total_.unwritten += found.unwritten;
  total_.has_non_result |= found.has_non_result;
  if (found.first < 0 || (total_.first >= 0 && total_.first < found.first)) return false;
  total_.first = found.first;
  return true;
}

std::optional<Mismatch> OutputComparer::mismatch() const {
  if (total_.wrong <= bound_.outliers && !total_.has_non_result) return std::nullopt;
  const std::vector<long> shape = argument_.dimensions(scalars_);
  // In place, a wrong result may well equal the input here and there.
  const bool by_chance = before_ != nullptr && total_.unwritten < total_.wrong;
  return Mismatch{.argument = argument_.name,
                  .element = element_name(argument_, scalars_, total_.first),
                  .shape = shape,
                  .index = coordinates(shape, total_.first),
                  .got = element_text(actual_.type, element_at(actual_, total_.first)),
                  .expected = first_expected_,
                  .bound = first_bound_,
                  .wrong = total_.wrong,
                  .unwritten = by_chance ? 0 : total_.unwritten,
                  .total = actual_.rows * actual_.columns,
                  .map = draw(12, actual_.rows == 1 ? 64 : 32),
                  .picture = draw(64, 64)};
}

std::vector<std::string> OutputComparer::draw(long most_rows, long most_columns) const {
  const long height = std::min(actual_.rows, most_rows);
  const long width = std::min(actual_.columns, most_columns);
  std::vector<std::string> lines(height);
  for (long line = 0; line < height; ++line) {
    for (long cell = 0; cell < width; ++cell) {
      long size = 0;
      long right = 0;
      long unwritten = 0;
      for (long row = line * actual_.rows / height; row < (line + 1) * actual_.rows / height; ++row) {
        const Mark* begin = marks_.as<Mark>() + row * actual_.columns + cell * actual_.columns / width;
        const Mark* end = marks_.as<Mark>() + row * actual_.columns + (cell + 1) * actual_.columns / width;
        size += end - begin;
        right += std::count(begin, end, Mark::right);
        unwritten += std::count(begin, end, Mark::unwritten);
      }
      lines[line] += right == size ? '.' : unwritten == size ? '?' : right == 0 ? 'x' : 'o';
    }
  }
  return lines;
}

}  // namespace warpgrade::judge
