#include "judge/values/inputs.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/sha256.hpp"
#include "judge/values/arithmetic.hpp"
#include "judge/values/parallel.hpp"

namespace warpgrade::judge {

Inputs::Inputs(const Task& task, Scalars given) : scalars(std::move(given)) {
  for (const Argument& argument : task.arguments) {
    buffers.emplace_back(argument.is_read() ? argument.elements(scalars) * facts(argument.type).bytes : 0);
  }
}

std::uint64_t derive_seed(std::uint64_t seed, std::string_view purpose) {
  return std::stoull(sha256(fmt::format("{}/{}", seed, purpose)).substr(0, 16), nullptr, 16);
}

void fill_randomly(const Matrix& matrix, ValueRange range, std::uint64_t seed, unsigned threads) {
  const TypeFacts& type = facts(matrix.type);
  const double width = range.high - range.low + (type.integer ? 1 : 0);
  const Arithmetic& loops = arithmetic();
  in_parallel(matrix.rows * matrix.columns, 1 << 20, threads, [&](long first, long count) {
    constexpr long batch = 1024;
    double values[batch];
    for (long at = first; at < first + count; at += batch) {
      const long length = std::min(batch, first + count - at);
      loops.uniform(seed, at, type.bytes == 8, values, length);
      loops.stretch(range.low, width, type.integer, values, length);
      loops.from_doubles(matrix.type, values, element_at(matrix, at), length);
    }
  });
}

Inputs random_inputs(const Task& task, const Scalars& scalars,
                     const std::map<std::string, ValueRange>& ranges, std::uint64_t seed, unsigned threads) {
  Inputs inputs(task, scalars);
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (!argument.is_read()) continue;
    const auto own = ranges.find(argument.name);
    fill_randomly(matrix_of(argument, scalars, inputs.buffers[index].data()),
                  own == ranges.end() ? argument.values : own->second, derive_seed(seed, argument.name),
                  threads);
  }
  return inputs;
}

Matrix matrix_of(const Argument& argument, const Scalars& scalars, const std::byte* data) {
  const long columns = argument.dimensions(scalars).back();
  return {const_cast<std::byte*>(data), argument.type,
          columns == 0 ? 0 : argument.elements(scalars) / columns, columns};
}

long double element_value(ElementType type, const std::byte* element) {
  if (type == ElementType::int64 || type == ElementType::uint64) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, element, sizeof bits);
    return type == ElementType::int64 ? static_cast<long double>(static_cast<std::int64_t>(bits)) : bits;
  }
  double value = 0;
  arithmetic().to_doubles(type, element, &value, 1);
  return value;
}

std::string element_text(ElementType type, const std::byte* element) {
  if (facts(type).integer) return fmt::format("{:.0f}", element_value(type, element));
  const auto value = static_cast<double>(element_value(type, element));
  if (value != value) return "NaN";
  return type == ElementType::float64 ? fmt::format("{}", value)
                                      : fmt::format("{}", static_cast<float>(value));
}

}  // namespace warpgrade::judge
