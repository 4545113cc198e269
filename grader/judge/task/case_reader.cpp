#include "judge/task/case_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "judge/task/argument_reader.hpp"
#include "judge/task/submitted_file.hpp"
#include "judge/values/arrays.hpp"

namespace warpgrade::judge {
namespace {

// Lists within lists make the shape. Throws std::invalid_argument.
void add_literal(const nlohmann::json& value, std::size_t depth, const Argument& argument, Array& array) {
  const bool is_first = array.bytes.empty() && depth == array.shape.size();
  if (value.is_array() && is_first) array.shape.push_back(std::ssize(value));
  if (value.is_array() ? depth >= array.shape.size() || array.shape[depth] != std::ssize(value)
                       : depth != array.shape.size())
    throw std::invalid_argument("its rows are not all of one length");
  if (value.is_array()) {
    for (const nlohmann::json& item : value) add_literal(item, depth + 1, argument, array);
    return;
  }
  if (!value.is_number() && !value.is_boolean())
    throw std::invalid_argument(value.dump() + " is not a number");
  const long double number = exact_value(value);
  if (facts(array.type).integer) check_fit(argument, number);
  array.bytes.resize(array.bytes.size() + facts(array.type).bytes);
  store_value(array.type, number, const_cast<std::byte*>(array.element(array.size() - 1)));
}

}  // namespace

Scalars read_scalars(Table& table, const Task& task, bool some) {
  const std::size_t earlier_mistakes = table.mistake_count();
  Scalars scalars;
  for (const Argument& argument : task.arguments) {
    if (argument.is_buffer() || (some && !table.has(argument.name))) continue;
    const long double value = argument.choices.empty() ? table.exact_number(argument.name)
                                                       : table.choice(argument.name, argument.choices);
    if (const std::string why = argument.why_invalid(value); !why.empty() && table.has(argument.name)) {
      table.complain(argument.name, why, "Change the value, or the argument's limits in task.toml.");
    }
    scalars[argument.name] = value;
  }
  if (table.mistake_count() > earlier_mistakes || !task.is_complete(scalars)) return scalars;
  try {
    for (const Argument& argument : task.arguments) argument.buffer_bytes(scalars);
  } catch (const std::invalid_argument& error) {
    table.complain("", error.what(), "Change these values, or the argument's shape.");
  }
  return scalars;
}

CaseReader::CaseReader(Table& description, const Task& task) : task_(task) {
  if (task.is_program) usual_args_ = description.texts("args");
}

std::filesystem::path CaseReader::existing_file(Table& table, const std::string& key,
                                                const std::string& path) const {
  for (const std::filesystem::path& folder : {task_.folder / "../..", task_.folder}) {
    if (std::filesystem::is_regular_file(folder / path)) return (folder / path).lexically_normal();
  }
  table.complain(key, "there is no such file",
                 "Give the path of " + path + " from the course folder, or from the task's.");
  return path;
}

void CaseReader::read_content(Table& table, const std::string& key, bool is_path, Contents& contents) const {
  if (!table.has(key)) return;
  std::optional<Table> spelt_out;
  if (table.raw(key).is_object()) is_path = spelt_out.emplace(table.table(key)).has("file");
  const std::string text = spelt_out ? spelt_out->text(is_path ? "file" : "text") : table.text(key);
  if (is_path) {
    contents.files[key] = existing_file(table, key, text);
  } else {
    contents.arrays[key] = text_array(text);
  }
}

void CaseReader::read_files(Table& table, const std::string& key, const std::vector<std::string>& args,
                            Contents& contents) const {
  if (table.raw(key).is_array()) {
    for (const std::string& path : table.texts(key)) {
      const bool keeps_folder = is_plain_name(path) && std::ranges::count(args, path) > 0;
      contents.files[keeps_folder ? path : std::filesystem::path(path).filename().string()] =
          existing_file(table, key, path);
    }
    return;
  }
  Table files = table.table(key);
  for (const std::string& name : files.keys()) {
    read_content(files, name, true, contents);
    if (!is_plain_name(name))
      files.complain(name, "a program's files lie in its working folder",
                     "Name it like in.txt or data/in.txt.");
  }
}

void CaseReader::read_invocation(Table& table, Case& result) const {
  result.is_of_program = true;
  result.args = table.has("args") ? table.texts("args") : usual_args_;
  read_content(table, "stdin", false, result.given);
  read_files(table, "files", result.args, result.given);
  read_content(table, "stdout", false, result.expected);
  read_files(table, "expected", result.args, result.expected);
}

void CaseReader::read_literals(Table& table, Case& result) const {
  const auto read = [&](const std::string& key, const Argument& argument, Arrays& arrays) {
    // A buffer may be named like a case's own keys, none of which takes a list.
    const nlohmann::json& value = table.raw(key);
    if (!value.is_array() &&
        !((value.is_number() || value.is_boolean()) && key != "weight" && key != "calls" && key != "rules"))
      return;
    Array array{.type = facts(argument.type).integer ? argument.type : ElementType::float64};
    try {
      add_literal(value, 0, argument, array);
      arrays[key] = std::move(array);
    } catch (const std::invalid_argument& error) {
      table.complain(key, error.what(), "Give a list of numbers, or a list of rows.");
    }
  };
  for (const Argument& argument : task_.arguments) {
    if (argument.is_read()) read(argument.name, argument, result.given.arrays);
    if (argument.is_compared()) read(argument.answer_name(), argument, result.expected.arrays);
  }
}

std::string CaseReader::usual_name(const Case& read) const {
  if (!read.data.empty()) return read.data.filename();
  if (!read.scalars.empty() || !task_.is_program) return task_.size_name(read.scalars);
  if (!read.given.files.empty()) return read.given.files.begin()->second.filename();
  return read.args.empty() ? "default" : fmt::format("{}", fmt::join(read.args, " "));
}

Case CaseReader::read_call(Table& table, Table& scalars) const {
  const std::size_t earlier_mistakes = table.mistake_count();
  Case result;
  task_.is_program ? read_invocation(table, result) : read_literals(table, result);
  const auto has_setting = [&](const std::string& key) {
    return table.has(key) && !result.given.arrays.contains(key) && !result.expected.arrays.contains(key);
  };
  if (!task_.is_program && has_setting("data"))
    result.data = existing_file(table, "data", table.text("data"));
  if (!result.data.empty() && !result.names_npz_file()) {
    if (!task_.data)
      table.complain("data", "the task has no data format",
                     "Add a [data] table to task.toml, or name an .npz file.");
  } else {
    result.scalars = read_scalars(scalars, task_, task_.has_numpy_oracle() || !result.is_random());
  }
  if (has_setting("values")) {
    Table values = table.table("values");
    for (const Argument& argument : task_.arguments) {
      if (const auto range = argument.is_read() ? read_range(values, argument.name, argument) : std::nullopt)
        result.values[argument.name] = *range;
    }
  }
  if (table.mistake_count() > earlier_mistakes) return result;
  if (!task_.is_program && result.data.empty() && !(result.given.empty() && task_.has_numpy_oracle())) {
    try {
      Arrays all = result.given.arrays;
      all.insert(result.expected.arrays.begin(), result.expected.arrays.end());
      settle_scalars(task_, all, result.scalars);
    } catch (const std::invalid_argument& error) {
      table.complain("", error.what());
    }
  }
  result.name = has_setting("name") ? table.text("name") : usual_name(result);
  return result;
}

Case CaseReader::read_case(Table& table, bool hidden) const {
  Case result = read_call(table, table);
  const auto is_setting = [&](const char* key) { return !table.raw(key).is_array() || !task_.index_of(key); };
  result.hidden = hidden;
  result.points = is_setting("weight") ? table.number_within("weight", 0.001, 1000, 1) : 1;
  if (is_setting("calls")) result.calls = static_cast<int>(table.number_within("calls", 1, 100, 1));
  if (table.has("large") && is_setting("large")) result.large = read_size(table, "large");
  if (!hidden && is_setting("rules")) result.judges_rules = table.flag("rules");
  return result;
}

Case CaseReader::read_workload(Table& table) const {
  Table scalars = table.table("at");
  Case result = read_call(table, scalars);
  result.points = table.number_within("weight", 0.001, 1000, 1);
  return result;
}

Scalars CaseReader::read_size(Table& parent, const std::string& key) const {
  Table table = parent.table(key);
  return read_scalars(table, task_, task_.has_numpy_oracle());
}

bool needs_oracle(const Task& task, const Case& graded) {
  if (graded.large) return true;
  if (task.is_program) return graded.expected.empty();
  return !graded.names_npz_file() && std::ranges::any_of(task.arguments, [&](const Argument& it) {
    return it.is_compared() && !graded.expected.arrays.contains(it.answer_name());
  });
}

}  // namespace warpgrade::judge
