#include "judge/task/argument_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/protocol.hpp"

namespace warpgrade::judge {
namespace {

void read_type_of(Table& table, Argument& argument) {
  if (!argument.choices.empty()) {
    argument.spelling = table.text("type");
    return;
  }
  const TypeFacts& type = read_type(table);
  argument.type = type.type;
  argument.spelling = type.spelling;
}

long double read_limit(Table& table, const std::string& key, const Argument& scalar, long double fallback) {
  const auto [low, high] = scalar.range_of_type();
  const long double value = table.exact_number(key, fallback);
  if (value < low || value > high) {
    table.complain(key, scalar.text_of(value) + " is out of range",
                   fmt::format("Give a number from {} to {}.", scalar.text_of(low), scalar.text_of(high)));
  }
  return std::clamp(value, low, high);
}

void read_scalar(Table& table, Argument& argument) {
  // A case's scalars stand in one table with these keys.
  for (const char* taken : {"name", "weight", "calls", "values", "rules", "large", "data"}) {
    if (argument.name == taken)
      table.complain("name", "this name is reserved for a key of the cases", "Rename the scalar.");
  }
  argument.choices = table.texts("choices");
  read_type_of(table, argument);
  argument.limits = {read_limit(table, "min", argument, argument.range_of_type().low),
                     read_limit(table, "max", argument, argument.range_of_type().high)};
  argument.is_passed = table.flag("passed", true);
  argument.multiple_of = table.number_within("multiple_of", 1, 0x1p31, 0);
  argument.power_of_two = table.flag("power_of_two");
  if (table.has("shape")) {
    table.complain("role", "an argument with a shape needs a role",
                   "Add role = \"input\", \"output\" or \"inout\".");
  }
}

void read_buffer(Table& table, Argument& argument, const Scalars& names, bool on_host) {
  read_type_of(table, argument);

  if (argument.is_returned()) {
    argument.shape = {{"1"}};
    argument.on_device = false;
    return;
  }
  argument.shape = table.expressions("shape", names);
  if (argument.shape.empty())
    table.complain("shape", "a buffer needs a shape", "Add one, such as shape = [\"n\"].");
  argument.capacity = table.expression("capacity", names);
  argument.on_device = table.choice("pointers", {"device", "host"}, on_host) == 0;
  if (argument.role == Argument::Role::input) argument.may_change = table.flag("may_change");
  if (argument.is_compared()) argument.is_partial = table.flag("partial");
  if (!argument.is_read()) return;
  const TypeFacts& type = facts(argument.type);
  const ValueRange whole{type.lowest, argument.is_bool() ? 1 : type.highest};
  argument.values = read_range(table, "values", argument).value_or(type.integer ? whole : ValueRange{-1, 1});
}

}  // namespace

const TypeFacts& read_type(Table& table) {
  std::vector<std::string> names;
  for (const TypeFacts& type : element_types) names.emplace_back(type.name);
  return element_types.at(table.choice("type", names));
}

std::optional<Tolerance> read_tolerance(Table& owner, const Scalars& names, const Tolerance& usual) {
  if (!owner.has("tolerance") && !owner.has("outliers")) return std::nullopt;
  const Expression outliers = owner.expression("outliers", names).value_or(Expression{});
  if (!owner.has("tolerance")) return Tolerance{usual.relative, usual.absolute, outliers};
  Table table = owner.table("tolerance");
  Tolerance tolerance{.relative = table.expression("relative", names).value_or(Expression{}),
                      .absolute = table.expression("absolute", names).value_or(Expression{}),
                      .outliers = table.expression("outliers", names).value_or(outliers)};
  std::vector<std::string> known;
  for (const Precision& precision : precisions) known.emplace_back(precision.name);
  for (const std::string& name : table.texts("rejects")) {
    const auto* found = std::ranges::find(precisions, name, &Precision::name);
    if (found == precisions.end()) {
      table.complain("rejects", "\"" + name + "\" is not a known precision", suggestion(name, known));
    } else {
      tolerance.rejects.push_back(*found);
    }
  }
  return tolerance;
}

void read_arguments(Table& description, Task& task) {
  const bool on_host = !task.is_program && description.choice("pointers", {"device", "host"}, 0) == 1;
  std::vector<Table> tables = description.tables("arguments");
  std::vector<Argument>& arguments = task.arguments;
  for (Table& table : tables) {
    Argument argument{.name = read_identifier(table, "name")};
    if (std::ranges::count(arguments, argument.name, &Argument::name) > 0) {
      table.complain("name", "two arguments have this name", "Rename one of them.");
    }
    const std::size_t role =
        task.is_program ? 0 : table.choice("role", {"scalar", "input", "output", "inout", "return"}, 0);
    argument.is_passed = role != 4;
    argument.role = argument.is_passed ? static_cast<Argument::Role>(role) : Argument::Role::output;
    if (!argument.is_passed && std::ranges::any_of(arguments, &Argument::is_returned))
      table.complain("role", "a function returns one value", "Make this an output.");
    if (!argument.is_buffer()) read_scalar(table, argument);
    arguments.push_back(argument);
  }
  // Shapes may name scalars that come later in the list.
  const Scalars names = scalar_names(task);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    if (arguments[index].is_buffer()) read_buffer(tables[index], arguments[index], names, on_host);
  }
  task.tolerance = read_tolerance(description, names).value_or(Tolerance{});
  for (std::size_t index = 0; index < tables.size(); ++index) {
    Argument& output = arguments[index];
    if (output.is_compared())
      output.tolerance = read_tolerance(tables[index], names, task.tolerance_of(output));
  }
  if (!task.is_program && std::ranges::none_of(arguments, &Argument::is_compared)) {
    description.complain("arguments", "the function has no output",
                         "Add an argument with role = \"output\".");
  }
  if (arguments.size() > harness::most_arguments) {
    description.complain("arguments", fmt::format("a function may have {} at most", harness::most_arguments));
  }
}

Scalars scalar_names(const Task& task) {
  Scalars names;
  if (task.is_program) names[input_bytes] = 1;
  for (const Argument& argument : task.arguments) {
    if (!argument.is_buffer()) names[argument.name] = 1;
  }
  return names;
}

std::optional<ValueRange> read_range(Table& table, const std::string& key, const Argument& buffer) {
  if (!table.has(key)) return std::nullopt;
  const std::vector<double> ends = table.numbers(key);
  const TypeFacts& known = buffer.is_bool() ? element_types.back() : facts(buffer.type);
  const auto fits = [&](double end) {
    return end >= known.lowest && end <= known.highest && (!known.integer || end == std::floor(end));
  };
  if (ends.size() == 2 && ends[0] <= ends[1] && fits(ends[0]) && fits(ends[1]))
    return ValueRange{ends[0], ends[1]};
  table.complain(key, fmt::format("this is not a range of {} values", known.name),
                 "Give the lowest and the highest, such as [0, 100].");
  return std::nullopt;
}

std::string read_identifier(Table& table, const std::string& key) {
  std::string word = table.text(key);
  const auto is_part = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (table.has(key) && (word.empty() || std::isdigit(word[0]) || !std::ranges::all_of(word, is_part))) {
    table.complain(key, "\"" + word + "\" is not a valid C++ name", "Use letters, digits and underscores.");
  }
  return word;
}

}  // namespace warpgrade::judge
