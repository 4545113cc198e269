#include "judge/task/task_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/task/argument_reader.hpp"
#include "judge/task/counters.hpp"

namespace warpgrade::judge {
namespace {

Scalars read_scalars_at(Table& parent, const std::string& key, const Task& task) {
  Table table = parent.table(key);
  return read_scalars(table, task);
}

void read_generated_case(Table& table, const Task& task, Case& result) {
  const std::size_t earlier_mistakes = table.mistake_count();
  result.scalars = read_scalars(table, task);
  if (table.mistake_count() == earlier_mistakes) result.name = task.size_name(result.scalars);
  result.calls = static_cast<int>(table.number_within("calls", 1, 100, 1));
  Table values = table.table("values");
  for (const Argument& argument : task.arguments) {
    if (!argument.is_read()) continue;
    if (const auto range = read_range(values, argument.name, argument.type))
      result.values[argument.name] = *range;
  }
}

Case read_case(Table& table, const Task& task, const std::filesystem::path& course, bool hidden) {
  Case result{.hidden = hidden};
  if (table.has("data")) {
    result.data = course / table.text("data");
    result.name = result.data.filename();
    if (!task.data) table.complain("data", "the task has no data format", "Add a [data] table to task.toml.");
    if (!std::filesystem::is_regular_file(result.data)) {
      table.complain("data", "there is no such file", "Give its path from the course folder.");
    }
  } else {
    read_generated_case(table, task, result);
  }
  result.name = table.text("name", result.name);
  result.points = table.number_within("weight", 0.001, 1000, 1);
  if (table.has("large")) result.large = read_scalars_at(table, "large", task);
  if (!hidden) result.judges_rules = table.flag("rules");
  return result;
}

void add_cases(Table& file, Task& task, const std::filesystem::path& course, bool hidden) {
  std::vector<Case> cases;
  double weights = 0;
  for (Table& table : file.tables("cases")) {
    cases.push_back(read_case(table, task, course, hidden));
    weights += cases.back().points;
  }
  if (cases.empty()) file.complain("cases", "there is no case", "Add some, such as cases = [{ n = 1000 }].");
  for (Case& added : cases) {
    added.points *= (hidden ? task.hidden_points : task.public_points) / weights;
    const std::string plain = added.name;
    for (int number = 2; std::ranges::count(task.cases, added.name, &Case::name) > 0; ++number) {
      added.name = fmt::format("{} #{}", plain, number);
    }
    task.cases.push_back(added);
  }
}

Rule read_rule(Table& table, Scalars names) {
  names.merge(counters_of({}));
  const bool host = table.choice("finding", {"missing_instruction", "host_compute"}) == 1;
  Rule rule{.kind = host ? FindingKind::host_compute : FindingKind::missing_instruction,
            .demand = table.text("demand"),
            .cure = table.text("cure", ""),
            .measure = table.expression("measure", names),
            .at_least = table.expression("at_least", names),
            .at_most = table.expression("at_most", names),
            .instructions = table.texts("instructions")};
  const bool bounded = rule.at_least || rule.at_most;
  if (rule.measure.has_value() != bounded || bounded == !rule.instructions.empty()) {
    table.complain("measure", "the rule is incomplete, or two rules in one",
                   "Give either measure with at_least or at_most, or instructions.");
  }
  return rule;
}

Tolerance read_tolerance(Table& description, const Task& task, const Scalars& names) {
  Table table = description.table("tolerance");
  Tolerance tolerance{.relative = table.expression("relative", names).value_or(Expression{}),
                      .absolute = table.expression("absolute", names).value_or(Expression{})};
  std::vector<std::string> known;
  for (const Precision& precision : precisions) known.emplace_back(precision.name);
  for (const std::string& name : table.texts("rejects")) {
    const auto* found = std::ranges::find(precisions, name, &Precision::name);
    if (found == precisions.end()) {
      table.complain("rejects", "\"" + name + "\" is no precision", suggestion(name, known));
    } else {
      tolerance.rejects.push_back(*found);
    }
  }
  if (task.has_real_outputs() && !description.has("tolerance")) {
    description.complain(
        "tolerance", "a floating-point output needs a tolerance",
        "Add tolerance = { relative = \"64 * 2^-24\" }, or { relative = 0 } for exact results.");
  }
  return tolerance;
}

DataFormat read_data_format(Table table, const Task& task) {
  DataFormat format;
  for (const std::string& name : table.texts("fields")) {
    format.fields.push_back(task.index_of(name).value_or(task.arguments.size()));
  }
  std::vector<std::size_t> wanted;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    if (task.arguments[index].role != Argument::Role::output) wanted.push_back(index);
  }
  const auto is_scalar = [&](std::size_t index) { return !task.arguments[index].is_buffer(); };
  if (!std::ranges::is_permutation(format.fields, wanted) ||
      !std::ranges::is_partitioned(format.fields, is_scalar)) {
    table.complain("fields", "this does not match the arguments",
                   "List each scalar once, then each input once.");
  }
  for (const Argument& argument : task.arguments) {
    if (argument.is_read()) format.values = read_range(table, "values", argument.type);
  }
  return format;
}

Timed read_timed(Table table, const Task& task, const Curve& curve, double points) {
  Timed timed{
      .at = read_scalars_at(table, "at", task),
      .curve = read_curve(table, curve),
      .points = points,
      .peak_multiply_adds = table.number_within("peak_multiply_adds", 1, 1e6, usual_peak_multiply_adds)};
  if (table.has("smaller")) timed.smaller = read_scalars_at(table, "smaller", task);
  if (table.has("vendor")) timed.vendor = (task.folder / table.text("vendor")).lexically_normal();
  return timed;
}

void read_files(Table& description, Task& task) {
  task.file = description.text("file");
  if (task.file.find('/') != std::string::npos) {
    description.complain("file", "this is a path", "Give the file's name alone.");
  }
  task.oracle = (task.folder / description.text("oracle", "oracle.cpp")).lexically_normal();
  if (!std::filesystem::is_regular_file(task.oracle)) {
    description.complain("oracle", task.oracle.filename().string() + " is missing",
                         "Write it, or give its path from the task's folder.");
  }
  task.stub_fingerprint = description.text("stub_fingerprint", "");
}

}  // namespace

Scalars read_scalars(Table& table, const Task& task) {
  const std::size_t earlier_mistakes = table.mistake_count();
  Scalars scalars;
  for (const Argument& argument : task.arguments) {
    if (argument.is_buffer()) continue;
    const double value = argument.choices.empty()
                             ? table.number(argument.name)
                             : static_cast<double>(table.choice(argument.name, argument.choices));
    if (const std::string why = argument.objection(value); !why.empty() && table.has(argument.name)) {
      table.complain(argument.name, why, "Change the value, or the argument's limits in task.toml.");
    }
    scalars[argument.name] = value;
  }
  if (table.mistake_count() > earlier_mistakes) return scalars;
  try {
    for (const Argument& argument : task.arguments) argument.buffer_bytes(scalars);
  } catch (const std::invalid_argument& error) {
    table.complain("", error.what(), "Change these values, or the argument's shape.");
  }
  return scalars;
}

Curve read_curve(Table& table, const Curve& defaults) {
  const Curve curve{table.number_within("full_marks_ratio", 1, 1e6, defaults.full_marks_ratio),
                    table.number_within("zero_marks_ratio", 1, 1e6, defaults.zero_marks_ratio)};
  if (curve.zero_marks_ratio <= curve.full_marks_ratio) {
    table.complain("zero_marks_ratio", "the curve ends before it begins",
                   "Make it larger than full_marks_ratio.");
  }
  return curve;
}

Task read_task(const std::filesystem::path& course, const std::string& name, const Curve& curve,
               Table& description, Table* hidden) {
  description.check_format();
  Task task{.name = name,
            .title = description.text("title"),
            .function = read_identifier(description, "function"),
            .prelude = description.text("prelude", ""),
            .folder = course / "reference" / name};
  read_files(description, task);
  task.arguments = read_arguments(description);
  const Scalars names = scalar_names(task.arguments);
  task.multiply_adds = description.expression("multiply_adds", names).value_or(Expression{});
  task.instruction_budget = description.expression("instruction_budget", names);
  task.tolerance = read_tolerance(description, task, names);
  if (description.has("data")) task.data = read_data_format(description.table("data"), task);

  Table points = description.table("points");
  task.public_points = points.number_within("public", 0.001, 1e6);
  task.hidden_points = points.number_within("hidden", 0, 1e6, 0);
  const double runtime_points = points.number_within("runtime", 0, 1e6, 0);
  if (description.has("timed")) {
    task.timed = read_timed(description.table("timed"), task, curve, runtime_points);
  } else if (runtime_points > 0) {
    points.complain("runtime", "the task is not timed", "Add a [timed] table, or remove these points.");
  }

  add_cases(description, task, course, false);
  if (hidden != nullptr) {
    hidden->check_format();
    add_cases(*hidden, task, course, true);
    if (task.hidden_points == 0) {
      points.complain("hidden", "the hidden cases have no points", "Give them some, or remove hidden.toml.");
    }
  }
  for (Table& table : description.tables("rules")) task.rules.push_back(read_rule(table, names));
  if (!task.rules.empty() && std::ranges::none_of(task.cases, &Case::judges_rules)) {
    description.complain("rules", "no case judges the rules", "Add rules = true to a larger case.");
  }
  return task;
}

}  // namespace warpgrade::judge
