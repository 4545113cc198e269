#include "judge/values/tally.hpp"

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

Memory with_zeros_as_poison(const Matrix& output) {
  static const std::vector<std::byte> zeros(batch_length * sizeof(double));
  const std::size_t size = facts(output.type).bytes;
  const long count = output.rows * output.columns;
  Memory copy(count * size);
  std::memset(copy.data(), harness::poison_byte, copy.size());
  for (long start = 0; start < count; start += batch_length) {
    const std::size_t bytes = std::min(batch_length, count - start) * size;
    const std::byte* batch = element_at(output, start);
    if (std::memcmp(batch, zeros.data(), bytes) == 0 ||
        std::memcmp(batch, copy.data() + start * size, bytes) == 0)
      continue;
    for (std::size_t at = 0; at < bytes; at += size) {
      if (std::memcmp(batch + at, zeros.data(), size) != 0)
        std::memcpy(copy.data() + start * size + at, batch + at, size);
    }
  }
  return copy;
}

Tally::Tally(const Task& task, const Argument& argument, const Scalars& scalars, const std::byte* actual,
             const std::byte* before, bool skip_unwritten)
    : argument_(argument),
      scalars_(scalars),
      actual_(matrix_of(argument, scalars, actual)),
      before_(before),
      skip_unwritten_(skip_unwritten),
      relative_(task.tolerance.relative(scalars)),
      absolute_(task.tolerance.absolute(scalars)),
      marks_(actual_.rows * actual_.columns) {}

bool Tally::is_written(long index) const { return written_among(index, 1) > 0; }

long Tally::written_among(long first, long count) const {
  static const std::vector poison(batch_length * sizeof(double), std::byte{harness::poison_byte});
  const std::size_t size = facts(actual_.type).bytes;
  long written = 0;
  for (long start = first; start < first + count; start += batch_length) {
    const std::size_t bytes = std::min(batch_length, first + count - start) * size;
    const std::byte* now = element_at(actual_, start);
    const std::byte* then = before_ != nullptr ? before_ + start * size : poison.data();
    if (std::memcmp(now, then, bytes) == 0) continue;
    for (std::size_t at = 0; at < bytes; at += size) written += std::memcmp(now + at, then + at, size) != 0;
  }
  return written;
}

void Tally::check(long first, long count, const double* values, const double* scales) {
  Found found;
  for (long start = 0; start < count; start += batch_length) {
    const long length = std::min(batch_length, count - start);
    if (skip_unwritten_ && written_among(first + start, length) == 0) {
      found.skipped += length;
      continue;
    }
    double got[batch_length];
    arithmetic().to_doubles(actual_.type, element_at(actual_, first + start), got, length);
    for (long at = start; at < start + length; ++at) {
      // Written so that a NaN fails.
      const double value = got[at - start];
      if (value == values[at] || std::fabs(value - values[at]) <= relative_ * scales[at] + absolute_)
        continue;
      note_difference(first + at, found);
    }
  }
  const std::scoped_lock lock(mutex_);
  if (!merge(found, count)) return;
  const long at = found.first - first;
  first_expected_ = fmt::format("{:.{}g}", values[at], actual_.type == ElementType::float64 ? 17 : 8);
  first_bound_ = fmt::format("{:.2g}", relative_ * scales[at] + absolute_);
}

void Tally::check(long first, long count, const std::byte* exact) {
  const std::size_t size = facts(actual_.type).bytes;
  const std::byte* got = element_at(actual_, first);
  Found found;
  if (std::memcmp(got, exact, count * size) != 0) {
    for (long at = 0; at < count; ++at) {
      if (std::memcmp(got + at * size, exact + at * size, size) != 0) note_difference(first + at, found);
    }
  }
  const std::scoped_lock lock(mutex_);
  if (merge(found, count)) first_expected_ = element_text(actual_.type, exact + (found.first - first) * size);
}

void Tally::note_difference(long index, Found& found) {
  const bool written = is_written(index);
  if (!written && skip_unwritten_) {
    ++found.skipped;
    return;
  }
  marks_.as<Mark>()[index] = written ? Mark::wrong : Mark::unwritten;
  ++found.wrong;
  found.unwritten += written ? 0 : 1;
  if (found.first < 0) found.first = index;
}

bool Tally::merge(const Found& found, long count) {
  checked_ += count - found.skipped;
  total_.wrong += found.wrong;
  total_.unwritten += found.unwritten;
  if (found.first < 0 || (total_.first >= 0 && total_.first < found.first)) return false;
  total_.first = found.first;
  return true;
}

std::optional<Mismatch> Tally::mismatch() const {
  if (total_.wrong == 0) return std::nullopt;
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

std::vector<std::string> Tally::draw(long most_rows, long most_columns) const {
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
