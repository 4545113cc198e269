#include "judge/values/arrays.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "judge/values/arithmetic.hpp"

namespace warpgrade::judge {
namespace {

// Where `side` is a straight line in one missing scalar, such as "rows + 1".
void solve_for_missing(const Task& task, const Expression& side, long length, Scalars& scalars) {
  for (const Argument& missing : task.arguments) {
    if (missing.is_buffer() || scalars.contains(missing.name)) continue;
    const auto side_at = [&](double value) {
      Scalars tried = scalars;
      tried[missing.name] = value;
      return side(tried);
    };
    try {
      const double value = std::round((static_cast<double>(length) - side_at(0)) / (side_at(1) - side_at(0)));
      if (std::isfinite(value) && side_at(value) == static_cast<double>(length))
        scalars[missing.name] = value;
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): another scalar is missing.
    }
  }
}

void check_shape(const Argument& argument, const std::string& name, const Array& array, bool may_be_short,
                 const Scalars& scalars) {
  const std::vector<long> wanted = argument.dimensions(scalars);
  const long elements = argument.elements(scalars);
  // Flat and shaped arrays may stand for each other, but a transposed one is a mistake.
  const bool is_turned = array.shape.size() == wanted.size() && array.shape != wanted;
  if (may_be_short ? array.size() <= elements : array.size() == elements && !is_turned) return;
  throw std::invalid_argument(fmt::format("{} has the shape [{}], where task.toml makes it [{}]{}", name,
                                          fmt::join(array.shape, ", "), fmt::join(wanted, ", "),
                                          argument.is_compared() && array.size() < elements
                                              ? ". If only its start counts, give it partial = true"
                                              : ""));
}

void take_scalars(const Task& task, const Arrays& arrays, Scalars& scalars) {
  for (const Argument& argument : task.arguments) {
    const auto found = arrays.find(argument.name);
    if (argument.is_buffer() || found == arrays.end()) continue;
    if (found->second.size() != 1) throw std::invalid_argument(argument.name + " must be a single number");
    const long double value = element_value(found->second.type, found->second.element(0));
    const long double stated = scalars.try_emplace(argument.name, value).first->second;
    if (stated != value) {
      throw std::invalid_argument(fmt::format("{} is {}, where the case has {}", argument.name,
                                              argument.text_of(value), argument.text_of(stated)));
    }
  }
}

}  // namespace

void store_value(ElementType type, long double value, std::byte* element) {
  if (type == ElementType::int64 || type == ElementType::uint64) {
    const auto bits = value < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value))
                                : static_cast<std::uint64_t>(value);
    std::memcpy(element, &bits, sizeof bits);
  } else {
    const auto narrow = static_cast<double>(value);
    arithmetic().from_doubles(type, &narrow, element, 1);
  }
}

void check_fit(const Argument& argument, long double value) {
  const auto [low, high] = argument.range_of_type();
  if (value >= low && value <= high && value == std::floor(value)) return;
  throw std::invalid_argument(fmt::format("{} holds {}, which is not a valid {}", argument.name,
                                          argument.text_of(value), argument.spelling));
}

void settle_scalars(const Task& task, const Arrays& arrays, Scalars& scalars) {
  take_scalars(task, arrays, scalars);
  const auto each_array = [&](const auto& visit) {
    for (const Argument& argument : task.arguments) {
      if (argument.is_read() && arrays.contains(argument.name)) visit(argument, argument.name, false);
      if (argument.is_compared() && arrays.contains(argument.answer_name()))
        visit(argument, argument.answer_name(), argument.is_partial);
    }
  };
  for (std::size_t known = ~std::size_t{0}; std::exchange(known, scalars.size()) != scalars.size();) {
    each_array([&](const Argument& argument, const std::string& name, bool may_be_short) {
      const Array& array = arrays.at(name);
      const std::vector<long> shape = argument.shape.size() == 1 ? std::vector{array.size()} : array.shape;
      for (std::size_t axis = 0;
           !may_be_short && shape.size() == argument.shape.size() && axis < shape.size(); ++axis)
        solve_for_missing(task, argument.shape[axis], shape[axis], scalars);
    });
  }
  for (const Argument& argument : task.arguments) {
    if (argument.is_buffer()) continue;
    if (!scalars.contains(argument.name) && !task.depends_on(argument)) continue;
    if (!scalars.contains(argument.name))
      throw std::invalid_argument("nothing gives " + argument.name +
                                  " a value: neither the case nor the shape of an input");
    if (const std::string why = argument.why_invalid(scalars.at(argument.name)); !why.empty())
      throw std::invalid_argument(why);
  }
  each_array([&](const Argument& argument, const std::string& name, bool may_be_short) {
    check_shape(argument, name, arrays.at(name), may_be_short, scalars);
  });
}

void store_array(const Argument& argument, const Array& array, std::byte* to) {
  if (array.type == argument.type && !argument.is_bool()) {
    array.bytes.copy(reinterpret_cast<char*>(to), array.bytes.size());
    return;
  }
  const TypeFacts& type = facts(argument.type);
  for (long index = 0; index < array.size(); ++index) {
    if (!array.ignored.empty() && array.ignored[index] != 0) continue;
    const long double value = element_value(array.type, array.element(index));
    if (type.integer) check_fit(argument, value);
    store_value(type.type, value, to + index * type.bytes);
  }
}

Array array_of(const Argument& argument, const Scalars& scalars, const std::byte* elements) {
  return {argument.type, argument.dimensions(scalars),
          std::string(reinterpret_cast<const char*>(elements),
                      argument.elements(scalars) * facts(argument.type).bytes)};
}

Inputs inputs_with(const Task& task, const Case& graded, Arrays arrays, std::uint64_t seed,
                   unsigned threads) {
  Scalars scalars = graded.scalars;
  settle_scalars(task, arrays, scalars);
  Inputs inputs = random_inputs(task, scalars, graded.values, seed, threads);
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (argument.is_compared()) inputs.expected.insert(arrays.extract(argument.answer_name()));
    const auto given = arrays.extract(argument.name);
    if (given && argument.is_read()) store_array(argument, given.mapped(), inputs.buffers[index].data());
  }
  if (!arrays.empty())
    throw std::invalid_argument("task.toml has no argument \"" + arrays.begin()->first + "\"");
  return inputs;
}

}  // namespace warpgrade::judge
