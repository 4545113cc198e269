#include "judge/values/oracle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/grader_error.hpp"
#include "judge/task/submitted_file.hpp"
#include "judge/values/arithmetic.hpp"
#include "judge/values/arrays.hpp"
#include "judge/values/data_file.hpp"
#include "judge/values/numpy_process.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

Arrays loaded(const Contents& contents) {
  Arrays arrays = contents.arrays;
  for (const auto& [name, file] : contents.files) {
    auto bytes = read_file(file);
    if (!bytes) throw_system_error("read " + file.string());
    arrays[name] = text_array(std::move(*bytes));
  }
  return arrays;
}

Answer answer_from(const Argument& argument, long size, const Array& values, const Array* scales) {
  const TypeFacts& type = facts(argument.type);
  Answer answer{.elements = Memory(size * (type.integer ? type.bytes : sizeof(double))),
                .ignored = values.ignored};
  if (values.size() < size) {
    answer.ignored.resize(values.size(), 0);
    answer.ignored.resize(size, 1);
  }
  if (type.integer) {
    store_array(argument, values, answer.elements->data());
    return answer;
  }
  if (scales != nullptr && scales->size() != values.size())
    throw std::invalid_argument(argument.name + "_scale is not of the size of " + argument.name);
  answer.scales = Memory(size * sizeof(double));
  const Array& magnitudes = scales != nullptr ? *scales : values;
  arithmetic().to_doubles(values.type, values.element(0), answer.elements->as<double>(), values.size());
  arithmetic().to_doubles(magnitudes.type, magnitudes.element(0), answer.scales.as<double>(), values.size());
  for (long index = 0; index < values.size(); ++index) {
    double& scale = answer.scales.as<double>()[index];
    scale = std::fabs(scale);
    // Nothing could pass, and that would be nobody's fault but the author's.
    if ((std::isnan(answer.elements->as<double>()[index]) || std::isnan(scale)) &&
        (answer.ignored.empty() || answer.ignored[index] == 0))
      throw std::invalid_argument(fmt::format("element {} of {} is NaN", index, argument.name));
  }
  return answer;
}

}  // namespace

void add_answers(const Task& task, const Scalars& scalars, Arrays arrays, Answers& answers) {
  answers.by_argument.resize(task.arguments.size());
  if (task.is_program) {
    arrays.merge(answers.texts);
    answers.texts = std::move(arrays);
    return;
  }
  Scalars checked = scalars;
  settle_scalars(task, arrays, checked);
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    if (!argument.is_compared() || !arrays.contains(argument.answer_name())) continue;
    const auto values = arrays.extract(argument.answer_name());
    const auto scales = task.index_of(argument.name + "_scale") ? Arrays::node_type()
                                                                : arrays.extract(argument.name + "_scale");
    answers.by_argument[index] = answer_from(argument, argument.elements(scalars), values.mapped(),
                                             scales ? &scales.mapped() : nullptr);
  }
  if (!arrays.empty())
    throw std::invalid_argument("task.toml has no output \"" + arrays.begin()->first + "\"");
}

Inputs Oracle::invocation_of(const Case& graded, Arrays made) const {
  Scalars scalars = graded.scalars;
  settle_scalars(task_, made, scalars);
  Inputs inputs(task_, scalars);
  inputs.args = graded.args;
  if (const auto words = made.extract("args")) {
    inputs.args.clear();
    for (std::string_view rest = words.mapped().bytes; !rest.empty();
         rest.remove_prefix(inputs.args.back().size() + 1))
      inputs.args.emplace_back(rest.data());
  }
  inputs.files = loaded(graded.given);
  for (const Argument& scalar : task_.arguments) {
    made.erase(scalar.name);
    if (!scalars.contains(scalar.name)) continue;
    const long double value = scalars.at(scalar.name);
    const auto quote_in = [&](std::string& text) {
      text = toolchain::replaced(text, "{" + scalar.name + "}",
                                 scalar.choices.empty() ? scalar.text_of(value)
                                                        : scalar.choices.at(static_cast<std::size_t>(value)));
    };
    std::ranges::for_each(inputs.args, quote_in);
    for (const auto& [name, spelt_out] : graded.given.arrays) {
      quote_in(inputs.files[name].bytes);
      inputs.files[name].shape = {inputs.files[name].size()};
    }
  }
  inputs.files.merge(made);
  inputs.expected = loaded(graded.expected);
  long double& bytes = inputs.scalars[input_bytes] = 0;
  for (const auto& [name, file] : inputs.files) {
    if (!is_plain_name(name)) throw std::invalid_argument(name + " lies outside the program's folder");
    bytes += file.bytes.size();
  }
  return inputs;
}

Inputs Oracle::inputs_of(const Case& graded, std::uint64_t seed, unsigned threads) const try {
  if (!graded.data.empty() && !graded.names_npz_file()) return read_data_file(task_, graded.data, threads);
  Arrays arrays = graded.names_npz_file()       ? numpy_->read_npz(graded.data)
                  : graded.is_random() && code_ ? code_->make_inputs(graded, seed)
                                                : Arrays{};
  if (task_.is_program) return invocation_of(graded, std::move(arrays));
  for (const Contents* contents : {&graded.given, &graded.expected}) {
    for (const auto& [name, array] : contents->arrays) arrays[name] = array;
  }
  Inputs inputs = inputs_with(task_, graded, std::move(arrays), seed, threads);
  if (graded.is_random()) prepare(inputs);
  return inputs;
} catch (const std::invalid_argument& error) {
  const std::filesystem::path& origin = !graded.data.empty() ? graded.data
                                        : prepares_inputs()  ? task_.oracle
                                                             : task_.folder / "task.toml";
  throw GraderError(fmt::format("{}: in the case {}, {}", task_.shown(origin), graded.name, error.what()));
}

void Oracle::prepare(Inputs& inputs) const {
  if (code_) code_->prepare(inputs);
}

std::string Oracle::lack_in(const Answers& answers) const {
  if (task_.is_program) return answers.texts.empty() ? "any output" : "";
  for (std::size_t index = 0; index < task_.arguments.size(); ++index) {
    const Answer& answer = answers.by_argument[index];
    if (task_.arguments[index].is_compared() && !answer.product && !answer.elements)
      return '"' + task_.arguments[index].name + '"';
  }
  return "";
}

// What the case gives comes before what the oracle says.
Answers Oracle::answer(const Inputs& inputs) const try {
  Answers answers;
  add_answers(task_, inputs.scalars, inputs.expected, answers);
  if (lack_in(answers).empty()) return answers;
  if (code_) answers = code_->answer(inputs);
  add_answers(task_, inputs.scalars, inputs.expected, answers);
  if (const std::string lack = lack_in(answers); !lack.empty() && !(code_ && code_->compares()))
    throw GraderError(
        fmt::format("{} gives no answer for {}", code_ ? task_.shown(task_.oracle) : "the case", lack));
  return answers;
} catch (const std::invalid_argument& error) {
  throw GraderError(
      fmt::format("{}: in the case's answers, {}", task_.shown(task_.folder / "task.toml"), error.what()));
}

std::optional<std::string> Oracle::compare(const Inputs& inputs, const Outputs& outputs,
                                           const Arrays& written) const {
  return code_ && code_->compares() ? code_->compare(inputs, outputs, written) : std::nullopt;
}

}  // namespace warpgrade::judge
