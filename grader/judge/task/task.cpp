#include "judge/task/task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include "common/tokens.hpp"

namespace warpgrade::judge {
namespace {

constexpr double most_buffer_bytes = 0x1p33;

// The usual budget of warp instructions. It lets a single thread do all of the work, so that only a kernel
// that never ends, or nearly so, runs out of it. A whole program also has to parse its input.
constexpr std::uint64_t base_budget = 50'000'000;
constexpr std::uint64_t budget_per_unit_of_work = 100;
constexpr std::uint64_t budget_per_output = 10'000;
constexpr std::uint64_t budget_per_input = 400;
constexpr std::uint64_t budget_per_byte_of_program_input = 2000;
// Past either, a call takes the CPU device many minutes, or more memory than a laptop has.
constexpr double largest_cpu_budget = 4e12;
constexpr std::uint64_t largest_cpu_buffer_bytes = std::uint64_t{1} << 30;

std::string parameter_type(const Argument& argument) {
  if (!argument.is_buffer()) return argument.spelling + " ";
  return (argument.must_not_change() ? "const " : "") + argument.spelling + " *";
}

long element_count(const Argument& argument, const Expression& expression, const Scalars& scalars) {
  const double count = expression(scalars);
  if (!(count >= 0 && count <= most_buffer_bytes) || count != std::floor(count)) {
    throw std::invalid_argument(
        fmt::format("\"{}\" of {} comes to {}, which is not a valid number of elements", expression.text,
                    argument.name, count));
  }
  return static_cast<long>(count);
}

}  // namespace

ScalarRange Argument::range_of_type() const {
  if (is_bool()) return {0, 1};
  if (type == ElementType::int64) return {INT64_MIN, INT64_MAX};
  if (type == ElementType::uint64) return {0, UINT64_MAX};
  return {facts(type).lowest, facts(type).highest};
}

std::string Argument::text_of(long double scalar) const {
  return facts(type).integer && scalar == std::floor(scalar) ? fmt::format("{:.0f}", scalar)
                                                             : fmt::format("{}", static_cast<double>(scalar));
}

std::string Argument::why_invalid(long double value) const {
  if (facts(type).integer && value != std::floor(value)) return name + " must be a whole number";
  if (!(value >= limits.low)) return fmt::format("{} must be at least {}", name, text_of(limits.low));
  if (value > limits.high) return fmt::format("{} may be {} at most", name, text_of(limits.high));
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

Case Case::resized(std::string new_name, Scalars other) const {
  Case result = *this;
  result.name = std::move(new_name);
  result.scalars = std::move(other);
  result.data.clear();
  result.expected = {};
  result.large.reset();
  result.calls = 1;
  // A program's files stay. Its command line and its standard input may quote the scalars.
  if (!is_of_program) result.given = {};
  return result;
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

double Task::runtime_points() const {
  double points = 0;
  for (const Timed& each : timed) points += each.points;
  return points;
}

bool Task::has_host_buffers() const {
  return is_program ||
         std::ranges::any_of(arguments, [](const Argument& it) { return !it.on_device && it.is_passed; });
}

// Beside floating-point outputs the task's tolerance is theirs, and integers are counts or indices.
const Tolerance& Task::tolerance_of(const Argument& output) const {
  static const Tolerance exact;
  if (output.tolerance) return *output.tolerance;
  const bool is_count =
      facts(output.type).integer && (has_real_outputs() || output.is_bool() || output.is_returned());
  return is_count ? exact : tolerance;
}

bool Task::depends_on(const Argument& scalar) const {
  std::string text = declared_work.amount.text + " " + instruction_budget.value_or(Expression{}).text;
  const auto add = [&](const std::optional<Tolerance>& it) {
    if (it) text += fmt::format(" {} {} {}", it->relative.text, it->absolute.text, it->outliers.text);
  };
  add(tolerance);
  for (const auto& [name, output] : outputs) add(output.tolerance);
  for (const Argument& argument : arguments) {
    add(argument.tolerance);
    text += " " + argument.capacity.value_or(Expression{}).text;
    for (const Expression& side : argument.shape) text += " " + side.text;
  }
  for (const Rule& rule : rules) {
    for (const auto& part : {rule.measure, rule.at_least, rule.at_most})
      text += " " + part.value_or(Expression{}).text;
  }
  return (scalar.is_passed && !is_program) ||
         std::ranges::count(tokens_of(text), scalar.name, &Token::text) > 0;
}

bool Task::is_complete(const Scalars& scalars) const {
  return (!is_program || scalars.contains(input_bytes)) &&
         std::ranges::all_of(arguments, [&](const Argument& it) {
           return it.is_buffer() || scalars.contains(it.name) || !depends_on(it);
         });
}

double Task::multiply_adds(const Scalars& scalars) const {
  return declared_work.unit == Work{}.unit ? declared_work.amount(scalars) : 0;
}

bool Task::has_real_outputs() const {
  return std::ranges::any_of(arguments,
                             [](const Argument& it) { return it.is_compared() && !facts(it.type).integer; });
}

bool Task::has_choices() const {
  return std::ranges::any_of(arguments, [](const Argument& it) { return !it.choices.empty(); });
}

std::string Task::signature() const {
  if (!stated_signature.empty()) return stated_signature;
  if (!driver.empty()) return "as in " + file;
  if (is_program) return "int main(int argc, char **argv)";
  std::string result = "void";
  std::string list;
  for (const Argument& argument : arguments) {
    if (argument.is_returned()) result = argument.spelling;
    if (argument.is_passed) list += (list.empty() ? "" : ", ") + parameter_type(argument) + argument.name;
  }
  return fmt::format("{} {}({})", result, function, list);
}

// No argument's name appears, since the student's file may define it as a macro.
std::string Task::adapter_source() const {
  if (is_program) return "";
  std::string list;
  std::string result;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    // Buffers go without const, which suits a function that declares them either way.
    const std::string pointer = fmt::format("({} *)warpgrade_arguments[{}]", argument.spelling, index);
    if (argument.is_returned()) result = "*" + pointer + " = ";
    if (argument.is_passed)
      list += (list.empty() ? "" : ", ") + std::string(argument.is_buffer() ? "" : "*") + pointer;
  }
  const std::string call = fmt::format("{}({})", function, list);
  // A value that nothing takes shows among the object's symbols.
  const std::string note = result.empty() ? fmt::format("warpgrade_note<decltype(::{})>();", call) : "";
  // After `using namespace std`, a bare name could mean std::reduce. A prelude's macro may be no expression.
  return fmt::format(
      "extern \"C\" void warpgrade_drop_result();\n"
      "template <class warpgrade_T> inline void warpgrade_note() {{ warpgrade_drop_result(); }}\n"
      "template <> inline void warpgrade_note<void>() {{}}\n"
      "extern \"C\" void warpgrade_call(void *const *warpgrade_arguments) {{\n"
      "#ifdef {0}\n{1}{2};\n#else\n{{ {1}::{2}; }} {3}\n#endif\n}}\n",
      function, result, call, note);
}

std::string Task::size_name(const Scalars& scalars) const {
  std::string named;
  std::string crossed;
  bool only_sizes = !is_program;
  for (const Argument& argument : arguments) {
    if (argument.is_buffer()) continue;
    const auto found = scalars.find(argument.name);
    only_sizes = only_sizes && found != scalars.end() && argument.choices.empty() &&
                 facts(argument.type).integer && !argument.is_bool();
    if (found == scalars.end()) continue;
    const std::string separator = named.empty() ? "" : ",";
    const std::string value = argument.text_of(found->second);
    named +=
        separator + (argument.choices.empty() ? argument.name + "=" + value
                                              : argument.choices.at(static_cast<std::size_t>(found->second)));
    crossed += (crossed.empty() ? "" : "x") + value;
  }
  if (named.empty()) return "default";
  return only_sizes && scalars.size() > 1 ? crossed : named;
}

std::uint64_t Task::budget(const Scalars& scalars) const {
  return instruction_budget ? static_cast<std::uint64_t>((*instruction_budget)(scalars))
                            : usual_budget(scalars);
}

bool Task::is_too_large_for_cpu(const Scalars& scalars) const {
  if (!is_complete(scalars)) return false;
  return static_cast<double>(budget(scalars)) > largest_cpu_budget ||
         bytes(&Argument::is_buffer, scalars) > largest_cpu_buffer_bytes;
}

double Task::work(const Scalars& scalars) const {
  const double declared = declared_work.amount(scalars);
  return declared > 0 ? declared
                      : std::max(1.0, static_cast<double>(elements(&Argument::is_buffer, scalars)));
}

std::uint64_t Task::usual_budget(const Scalars& scalars) const {
  return base_budget + budget_per_unit_of_work * static_cast<std::uint64_t>(declared_work.amount(scalars)) +
         budget_per_output * elements(&Argument::is_compared, scalars) +
         (is_program ? budget_per_byte_of_program_input : budget_per_input) *
             elements(&Argument::is_read, scalars);
}

std::uint64_t Task::elements(bool (Argument::*which)() const, const Scalars& scalars) const {
  if (is_program)
    return (Argument{.role = Argument::Role::input}.*which)()
               ? static_cast<std::uint64_t>(scalars.at(input_bytes))
               : 0;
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
