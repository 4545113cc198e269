#include "judge/diagnosis/chosen_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "judge/diagnosis/dependence.hpp"
#include "judge/task/case_reader.hpp"
#include "judge/values/arithmetic.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// What fits in a terminal.
constexpr long most_rows_shown = 16;
constexpr long most_columns_shown = 16;

ValueTable table_of(const Argument& argument, const Scalars& scalars, const char* role,
                    const std::function<double(long)>& value_at,
                    const std::function<bool(long)>& is_wrong = {}) {
  const Matrix matrix = matrix_of(argument, scalars, nullptr);
  ValueTable table{argument.name, role, argument.dimensions(scalars)};
  for (long row = 0; row < std::min(matrix.rows, most_rows_shown); ++row) {
    table.rows.emplace_back();
    table.wrong.emplace_back();
    for (long column = 0; column < std::min(matrix.columns, most_columns_shown); ++column) {
      const long index = row * matrix.columns + column;
      const double value = value_at(index);
      table.rows.back().push_back(
          std::isnan(value) ? "NaN" : fmt::format("{:.{}g}", value, facts(matrix.type).integer ? 20 : 7));
      table.wrong.back().push_back(is_wrong && is_wrong(index));
    }
  }
  return table;
}

}  // namespace

Scalars scalars_named(const Task& task, const std::string& size) {
  std::vector<const Argument*> scalars;
  for (const Argument& argument : task.arguments) {
    if (!argument.is_buffer()) scalars.push_back(&argument);
  }
  const auto refusal = [&](const std::string& why) {
    const auto example =
        std::ranges::find_if(task.cases, [](const Case& it) { return it.is_random() && !it.hidden; });
    return BadInput(Mistake{.message = fmt::format("{} has no case \"{}\": {}", task.name, size, why),
                            .cure = example == task.cases.end()
                                        ? ""
                                        : "Write it like " + task.size_name(example->scalars) + "."});
  };
  const bool is_crossed = size.find_first_not_of("0123456789xX") == std::string::npos;
  const std::string text = is_crossed ? toolchain::lower_case(size) : size;
  const auto parts = toolchain::split(text, is_crossed ? 'x' : ',');
  const bool some = task.has_numpy_oracle() && !is_crossed;
  if (some && parts.size() < scalars.size()) scalars.resize(parts.size());
  if (parts.size() != scalars.size() && !scalars.empty())
    throw refusal(fmt::format("it takes {} values", scalars.size()));
  nlohmann::json values = nlohmann::json::object();
  for (std::size_t index = 0; index < scalars.size(); ++index) {
    const std::size_t sign = parts[index].find('=');
    const std::string value(parts[index].substr(sign + 1));
    const nlohmann::json number = nlohmann::json::parse(value, nullptr, false);
    values[sign == std::string_view::npos ? scalars[index]->name
                                          : std::string(parts[index].substr(0, sign))] =
        number.is_number() || number.is_boolean() ? number : nlohmann::json(value);
  }
  std::vector<Mistake> mistakes;
  Table table(values, "", mistakes);
  Scalars read = read_scalars(table, task, some);
  if (!mistakes.empty()) throw refusal(mistakes.front().message);
  if (task.is_too_large_for_cpu(read)) throw refusal("that is too large for the CPU device");
  return read;
}

std::map<std::string, ValueRange> readable_ranges(const Task& task) {
  std::map<std::string, ValueRange> ranges;
  for (const Argument& argument : task.arguments) {
    const auto [low, high] = argument.values;
    const double first = facts(argument.type).integer ? std::clamp(1.0, low, std::max(low, high - 4))
                         : high > 0                   ? std::max(1.0, std::ceil(low))
                                                      : -5;
    ranges[argument.name] = {first, facts(argument.type).integer ? std::min(first + 4, high) : first + 5};
  }
  return ranges;
}

void round_to_whole_numbers(const Task& task, const Inputs& inputs) {
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (!argument.is_read() || facts(argument.type).integer) continue;
    const Matrix matrix = matrix_of(argument, inputs.scalars, inputs.buffers[index].data());
    for (long at = 0; at < matrix.rows * matrix.columns; ++at) {
      const double whole =
          std::floor(static_cast<double>(element_value(matrix.type, element_at(matrix, at))));
      arithmetic().from_doubles(matrix.type, &whole, element_at(matrix, at), 1);
    }
  }
}

std::vector<ValueTable> value_tables(const Oracle& oracle, const Inputs& inputs, const Outputs& outputs) {
  const std::vector<Argument>& arguments = oracle.task().arguments;
  std::vector<ValueTable> tables;
  const auto elements_of = [&](std::size_t index, const std::byte* data) {
    return [data, type = arguments[index].type](long at) {
      return static_cast<double>(element_value(type, data + at * facts(type).bytes));
    };
  };
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].is_read())
      tables.push_back(table_of(arguments[index], inputs.scalars, "input",
                                elements_of(index, inputs.buffers[index].data())));
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!arguments[index].is_compared()) continue;
    const OutputValues values = values_of(oracle, inputs, index, outputs.empty() ? nullptr : outputs[index]);
    const auto is_wrong = [&](long at) { return !values.expected.empty() && !values.holds(at, at); };
    if (!outputs.empty())
      tables.push_back(
          table_of(arguments[index], inputs.scalars, "result", elements_of(index, outputs[index]), is_wrong));
    if (!values.expected.empty())
      tables.push_back(table_of(arguments[index], inputs.scalars, "expected",
                                [&](long at) { return values.expected[at]; }));
  }
  return tables;
}

}  // namespace warpgrade::judge
