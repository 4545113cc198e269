#include "judge/task/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace warpgrade::judge {
namespace {

constexpr double most_buffer_bytes = 0x1p33;

std::string parameter_type(const Argument& argument) {
  if (!argument.is_buffer()) return argument.spelling + " ";
  return (argument.must_not_change() ? "const " : "") + argument.spelling + " *";
}

long element_count(const Argument& argument, const Expression& expression, const Scalars& scalars) {
  const double count = expression(scalars);
  if (!(count >= 0 && count <= most_buffer_bytes) || count != std::floor(count)) {
    throw std::invalid_argument(fmt::format("\"{}\" of {} comes to {}, which is no number of elements",
                                            expression.text, argument.name, count));
  }
  return static_cast<long>(count);
}

}  // namespace

std::string Argument::objection(double value) const {
  if (facts(type).integer && value != std::floor(value)) return name + " must be a whole number";
  if (!(value >= limits.low)) return fmt::format("{} must be at least {}", name, limits.low);
  if (value > limits.high) return fmt::format("{} may be {} at most", name, limits.high);
  if (multiple_of > 0 && std::fmod(value, multiple_of) != 0) {
    return fmt::format("{} must be a multiple of {}", name, multiple_of);
  }
  if (power_of_two && (value < 1 || !std::has_single_bit(static_cast<std::uint64_t>(value)))) {
    return name + " must be a power of two";
  }
  return "";
}

std::vector<long> Argument::dimensions(const Scalars& scalars) const {
  std::vector<long> result;
  auto bytes = static_cast<double>(facts(type).bytes);
  for (const Expression& side : shape) {
    result.push_back(element_count(*this, side, scalars));
    bytes *= static_cast<double>(result.back());
  }
  if (bytes > most_buffer_bytes) throw std::invalid_argument(name + " would take more than 8 GiB");
  return result;
}

long Argument::elements(const Scalars& scalars) const {
  long count = 1;
  for (const long side : dimensions(scalars)) count *= side;
  return count;
}

std::size_t Argument::buffer_bytes(const Scalars& scalars) const {
  const long count = std::max(elements(scalars), capacity ? element_count(*this, *capacity, scalars) : 0);
  return count * facts(type).bytes;
}

double Curve::share_at(double ratio) const {
  if (ratio <= full_marks_ratio) return 1;
  return std::max(0.0, std::log(zero_marks_ratio / ratio) / std::log(zero_marks_ratio / full_marks_ratio));
}

std::optional<std::size_t> Task::index_of(std::string_view argument) const {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].name == argument) return index;
  }
  return std::nullopt;
}

bool Task::has_host_buffers() const { return !std::ranges::all_of(arguments, &Argument::on_device); }

bool Task::has_real_outputs() const {
  return std::ranges::any_of(arguments,
                             [](const Argument& it) { return it.is_compared() && !facts(it.type).integer; });
}

std::string Task::signature() const {
  std::string list;
  for (const Argument& argument : arguments) {
    list += (list.empty() ? "" : ", ") + parameter_type(argument) + argument.name;
  }
  return fmt::format("void {}({})", function, list);
}

// No argument's name appears, since the student's file may define it as a macro.
std::string Task::adapter_source() const {
  std::string list;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    // Buffers go without const, which suits a function that declares them either way.
    list += fmt::format("{}{}({} *)warpgrade_arguments[{}]", list.empty() ? "" : ", ",
                        argument.is_buffer() ? "" : "*", argument.spelling, index);
  }
  return fmt::format("extern \"C\" void warpgrade_call(void *const *warpgrade_arguments) {{ {}({}); }}\n",
                     function, list);
}

std::string Task::size_name(const Scalars& scalars) const {
  std::string named;
  std::string crossed;
  bool only_sizes = scalars.size() > 1;
  for (const Argument& argument : arguments) {
    if (argument.is_buffer()) continue;
    const double value = scalars.at(argument.name);
    const std::string separator = named.empty() ? "" : ",";
    named += argument.choices.empty() ? fmt::format("{}{}={}", separator, argument.name, value)
                                      : separator + argument.choices.at(static_cast<std::size_t>(value));
    crossed += fmt::format("{}{}", crossed.empty() ? "" : "x", value);
    only_sizes = only_sizes && argument.choices.empty() && facts(argument.type).integer;
  }
  if (named.empty()) return "default";
  return only_sizes ? crossed : named;
}

std::uint64_t Task::budget(const Scalars& scalars) const {
  return instruction_budget ? static_cast<std::uint64_t>((*instruction_budget)(scalars))
                            : usual_budget(scalars);
}

bool Task::is_too_large_for_cpu(const Scalars& scalars) const {
  constexpr double largest_budget = 4e12;
  return static_cast<double>(budget(scalars)) > largest_budget ||
         bytes(&Argument::is_buffer, scalars) > std::uint64_t{1} << 30;
}

double Task::work(const Scalars& scalars) const {
  const double declared = multiply_adds(scalars);
  return declared > 0 ? declared
                      : std::max(1.0, static_cast<double>(elements(&Argument::is_buffer, scalars)));
}

std::uint64_t Task::usual_budget(const Scalars& scalars) const {
  return 50'000'000 + 100 * static_cast<std::uint64_t>(multiply_adds(scalars)) +
         10000 * elements(&Argument::is_compared, scalars) + 400 * elements(&Argument::is_read, scalars);
}

std::uint64_t Task::elements(bool (Argument::*which)() const, const Scalars& scalars) const {
  std::uint64_t total = 0;
  for (const Argument& argument : arguments) total += (argument.*which)() ? argument.elements(scalars) : 0;
  return total;
}

std::uint64_t Task::bytes(bool (Argument::*which)() const, const Scalars& scalars) const {
  std::uint64_t total = 0;
  for (const Argument& argument : arguments) {
    total += (argument.*which)() ? argument.elements(scalars) * facts(argument.type).bytes : 0;
  }
  return total;
}

}  // namespace warpgrade::judge
