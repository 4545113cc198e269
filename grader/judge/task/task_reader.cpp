#include "judge/task/task_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <array>
#include <nlohmann/json.hpp>
#include "judge/task/argument_reader.hpp"
#include "judge/task/case_reader.hpp"
#include "judge/task/code_reader.hpp"
#include "judge/task/counters.hpp"

namespace warpgrade::judge {
namespace {

// `points` are shared by weight, and a name that is taken gets a number.
void share_out(const std::vector<Case*>& cases, double points, std::set<std::string>& names) {
  double weights = 0;
  for (const Case* each : cases) weights += each->points;
  for (Case* each : cases) {
    each->points *= points / weights;
    const std::string plain = each->name;
    for (int number = 2; !names.insert(each->name).second; ++number)
      each->name = fmt::format("{} #{}", plain, number);
  }
}

void add_cases(Table& file, const CaseReader& reader, Task& task, bool hidden) {
  std::set<std::string> names;
  for (const Case& earlier : task.cases) names.insert(earlier.name);
  for (Table& table : file.tables("cases")) task.cases.push_back(reader.read_case(table, hidden));
  std::vector<Case*> added;
  for (Case& each : task.cases) {
    if (each.hidden == hidden) added.push_back(&each);
  }
  if (added.empty()) file.complain("cases", "there is no case", "Add some, such as cases = [{ n = 1000 }].");
  share_out(added, hidden ? task.hidden_points : task.public_points, names);
}

Rule read_rule(Table& table, Scalars names) {
  names.merge(counters_of({}));
  names["work"] = 1;
  constexpr std::array kinds{FindingKind::missing_instruction, FindingKind::host_compute,
                             FindingKind::performance};
  Rule rule{.kind = kinds.at(table.choice("finding", {"missing_instruction", "host_compute", "performance"})),
            .demand = table.text("demand"),
            .cure = table.text("cure", ""),
            .measure = table.expression("measure", names),
            .at_least = table.expression("at_least", names),
            .at_most = table.expression("at_most", names),
            .instructions = table.texts("instructions")};
  const bool bounded = rule.at_least || rule.at_most;
  if (rule.measure.has_value() != bounded || bounded == !rule.instructions.empty()) {
    table.complain("measure", "the rule is incomplete, or combines two rules",
                   "Give either measure with at_least or at_most, or instructions.");
  }
  return rule;
}

void read_comparison(Table& description, Task& task, const Scalars& names) {
  bool lacks_tolerance = false;
  for (const Argument& argument : task.arguments) {
    lacks_tolerance |= argument.is_compared() && !facts(argument.type).integer && !argument.tolerance;
    if (!argument.tolerance) continue;
    for (const Precision& precision : argument.tolerance->rejects) {
      if (std::ranges::count(task.tolerance.rejects, precision.name, &Precision::name) == 0)
        task.tolerance.rejects.push_back(precision);
    }
  }
  if (lacks_tolerance && !description.has("tolerance")) {
    description.complain(
        "tolerance", "a floating-point output needs a tolerance",
        "Add tolerance = { relative = \"64 * 2^-24\" }, or { relative = 0 } for exact results.");
  }
  if (!task.is_program) return;
  for (Table& table : description.tables("outputs")) {
    ProgramOutput& output = task.outputs[table.text("name")];
    if (table.has("type")) output.type = read_type(table).type;
    output.ignored_lines = table.texts("ignore");
    output.exact_lines = table.texts("exact");
    output.tolerance = read_tolerance(table, names, task.tolerance);
  }
}

Work read_work(Table& description, const Scalars& names) {
  Work work{.peak = usual_peak_multiply_adds};
  if (!description.has("work")) {
    work.amount = description.expression("multiply_adds", names).value_or(Expression{});
    return work;
  }
  if (description.has("multiply_adds"))
    description.complain("work", "the work is declared twice", "Remove multiply_adds.");
  if (!description.raw("work").is_object())
    return {description.expression("work", names).value_or(Expression{}), "operations"};
  Table table = description.table("work");
  if (!table.has("amount"))
    table.complain("amount", "this key is missing", "Add it, with an expression such as \"n * log2(n)\".");
  const std::string unit = table.text("unit", "operations");
  return {table.expression("amount", names).value_or(Expression{}), unit,
          table.number_within("peak", 0.001, 1e6, unit == work.unit ? work.peak : 0)};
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
    if (argument.is_read()) format.values = read_range(table, "values", argument);
  }
  return format;
}

void add_workloads(Table& description, const CaseReader& reader, const Curve& curve, double points,
                   Task& task) {
  std::vector<Table> tables;
  if (description.raw("timed").is_array()) {
    tables = description.tables("timed");
  } else if (description.has("timed")) {
    tables.push_back(description.table("timed"));
  }
  for (Table& table : tables) {
    Timed timed{.number = task.timed.size(),
                .at = reader.read_workload(table),
                .curve = read_curve(table, curve),
                .peak_work = task.declared_work.peak};
    if (task.declared_work.unit == Work{}.unit)
      timed.peak_work = table.number_within("peak_multiply_adds", 1, 1e6, timed.peak_work);
    if (table.has("smaller")) timed.smaller = reader.read_size(table, "smaller");
    if (table.has("vendor")) timed.vendor = (task.folder / table.text("vendor")).lexically_normal();
    task.timed.push_back(std::move(timed));
  }
  std::vector<Case*> calls;
  for (Timed& timed : task.timed) calls.push_back(&timed.at);
  std::set<std::string> names;
  share_out(calls, points, names);
  for (Timed& timed : task.timed) timed.points = timed.at.points;
}

std::filesystem::path find_oracle(Table& description, const Task& task) {
  const bool has_script = !std::filesystem::exists(task.folder / "oracle.cpp") &&
                          std::filesystem::exists(task.folder / "oracle.py");
  return (task.folder / description.text("oracle", has_script ? "oracle.py" : "oracle.cpp"))
      .lexically_normal();
}

void check_oracle(Table& description, Task& task) {
  if (std::filesystem::is_regular_file(task.oracle)) return;
  const auto is_open = [&](const Case& each) { return needs_oracle(task, each); };
  if (description.has("oracle") || std::ranges::any_of(task.cases, is_open) ||
      std::ranges::any_of(task.timed, [&](const Timed& it) { return it.smaller || is_open(it.at); })) {
    description.complain("oracle", task.oracle.filename().string() + " is missing",
                         "Write it, or give its path from the task's folder. It can be left out only if "
                         "every case gives its own answers.");
  }
  task.oracle.clear();
}

}  // namespace

std::set<FindingKind> read_advice(Table& table) {
  std::vector<std::string> known;
  for (int kind = 0; kind < static_cast<int>(FindingKind::unsupported); ++kind) {
    known.emplace_back(name(static_cast<FindingKind>(kind)));
  }
  std::set<FindingKind> advice;
  for (const std::string& word : table.texts("advice")) {
    const auto kind = finding_kind_named(word);
    if (!kind) {
      table.complain("advice", "\"" + word + "\" is not a kind of finding", suggestion(word, known));
    } else if (kind == FindingKind::compile || kind == FindingKind::forbidden_library ||
               kind == FindingKind::unsupported) {
      table.complain("advice", "\"" + word + "\" cannot be advice, because then there is no program to run",
                     "Remove it from the list.");
    } else {
      advice.insert(*kind);
    }
  }
  return advice;
}

Curve read_curve(Table& table, const Curve& defaults) {
  const Curve curve{table.number_within("full_marks_ratio", 1, 1e6, defaults.full_marks_ratio),
                    table.number_within("zero_marks_ratio", 1, 1e6, defaults.zero_marks_ratio)};
  if (curve.zero_marks_ratio <= curve.full_marks_ratio) {
    table.complain("zero_marks_ratio", "this ratio is not above the one for full marks",
                   "Make it larger than full_marks_ratio.");
  }
  return curve;
}

Task read_task(const std::filesystem::path& course, const std::string& name, const TaskDefaults& defaults,
               Table& description, Table* hidden) {
  description.check_format();
  Task task{.name = name,
            .title = description.text("title"),
            .is_program = description.choice("kind", {"function", "program"}, 0) == 1,
            .folder = course / "reference" / name};
  task.solution_folder = task.folder;
  read_code(description, task);
  task.oracle = find_oracle(description, task);
  read_arguments(description, task);
  const Scalars names = scalar_names(task);
  task.declared_work = read_work(description, names);
  task.instruction_budget = description.expression("instruction_budget", names);
  read_comparison(description, task, names);
  task.policy = {description.has("advice") ? read_advice(description) : defaults.advice,
                 description.number_within("rule_cost", 0, 1, 1),
                 description.number_within("share_with_finding", 0, 1, 0)};
  if (!task.is_program && description.has("data"))
    task.data = read_data_format(description.table("data"), task);

  Table points = description.table("points");
  task.public_points = points.number_within("public", 0.001, 1e6);
  task.hidden_points = points.number_within("hidden", 0, 1e6, 0);
  const double runtime_points = points.number_within("runtime", 0, 1e6, 0);
  const CaseReader reader(description, task);
  add_workloads(description, reader, defaults.curve, runtime_points, task);
  if (task.timed.empty() && runtime_points > 0) {
    points.complain("runtime", "the task is not timed", "Add a [timed] table, or remove these points.");
  }

  add_cases(description, reader, task, false);
  if (hidden != nullptr) {
    hidden->check_format();
    add_cases(*hidden, reader, task, true);
    if (task.hidden_points == 0) {
      points.complain("hidden", "the hidden cases have no points", "Give them some, or remove hidden.toml.");
    }
  }
  check_oracle(description, task);
  for (Table& table : description.tables("rules")) task.rules.push_back(read_rule(table, names));
  if (!task.rules.empty() && std::ranges::none_of(task.cases, &Case::judges_rules)) {
    description.complain("rules", "the rules are not checked on any case",
                         "Add rules = true to a larger case.");
  }
  return task;
}

}  // namespace warpgrade::judge
