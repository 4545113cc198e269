#include "judge/values/numpy_oracle.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "judge/values/arrays.hpp"
#include "judge/values/numpy_process.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

json python_value(const Argument& scalar, long double value) {
  if (!scalar.choices.empty()) return scalar.choices.at(static_cast<std::size_t>(value));
  if (scalar.is_bool()) return value != 0;
  if (!facts(scalar.type).integer) return static_cast<double>(value);
  return value < 0 ? json(static_cast<std::int64_t>(value)) : json(static_cast<std::uint64_t>(value));
}

class NumpyOracle final : public OracleCode {
 public:
  NumpyOracle(const Task& task, std::shared_ptr<NumpyProcess> process)
      : task_(task), process_(std::move(process)) {
    Arrays none;
    const json description = process_->ask(question("describe", {}), none);
    description.at("parameters").get_to(parameters_);
    description.at("line").get_to(line_);
  }

  bool shapes_inputs() const override { return parameters_.contains("inputs"); }
  bool compares() const override { return parameters_.contains("compare"); }

  // It is given those of the random inputs that it has parameters for.
  Arrays make_inputs(const Case& graded, std::uint64_t seed) const override {
    Arrays arrays;
    if (!shapes_inputs()) return arrays;
    for (const Argument& argument : task_.arguments) {
      if (!argument.is_read() || !parameters_.at("inputs").contains(argument.name)) continue;
      const Inputs drawn = random_inputs({.arguments = {argument}}, graded.scalars, graded.values, seed, 1);
      arrays[argument.name] = array_of(argument, graded.scalars, drawn.buffers[0].data());
    }
    json asked = question("inputs", graded.scalars);
    asked["seed"] = seed;
    process_->ask(asked, arrays);
    return arrays;
  }

  Answers answer(const Inputs& inputs) const override try {
    Arrays arrays = arrays_of(inputs);
    json asked = question("oracle", inputs.scalars, inputs.args);
    asked["shapes"] = json::object();
    for (const Argument& argument : task_.arguments) {
      if (argument.is_compared() && argument.is_passed)
        asked["shapes"][argument.name] = argument.dimensions(inputs.scalars);
    }
    process_->ask(asked, arrays);
    Answers answers;
    add_answers(task_, inputs.scalars, std::move(arrays), answers);
    return answers;
  } catch (const std::invalid_argument& error) {
    throw GraderError(
        fmt::format("{}:{}: in its answer, {}", task_.shown(task_.oracle), line_, error.what()));
  }

  std::optional<std::string> compare(const Inputs& inputs, const Outputs& outputs,
                                     const Arrays& written) const override {
    Arrays arrays = arrays_of(inputs);
    for (const auto& [name, text] : written) arrays["written/" + name] = text;
    for (std::size_t index = 0; index < task_.arguments.size(); ++index) {
      const Argument& argument = task_.arguments[index];
      if (argument.is_compared())
        arrays[(argument.is_read() ? "actual_" : "") + argument.name] =
            array_of(argument, inputs.scalars, outputs[index]);
    }
    const json complaint =
        process_->ask(question("compare", inputs.scalars, inputs.args), arrays).at("complaint");
    return complaint.is_null() ? std::nullopt : std::optional(complaint.get<std::string>());
  }

 private:
  json question(const char* function, const Scalars& scalars,
                const std::vector<std::string>& args = {}) const {
    json asked{{"do", function},
               {"file", task_.oracle.string()},
               {"function", task_.function},
               {"program", task_.is_program},
               {"args", args}};
    asked["scalars"] = asked["types"] = json::object();
    asked["outputs"] = json::array();
    for (const Argument& argument : task_.arguments) {
      asked["types"][argument.name] = argument.is_bool() ? "bool" : facts(argument.type).name;
      if (argument.is_compared()) asked["outputs"].push_back({argument.name, argument.answer_name()});
      if (scalars.contains(argument.name))
        asked["scalars"][argument.name] = python_value(argument, scalars.at(argument.name));
    }
    asked["file_types"] = json::object();
    for (const auto& [name, output] : task_.outputs) {
      if (output.type) asked["file_types"][name] = facts(*output.type).name;
    }
    return asked;
  }

  Arrays arrays_of(const Inputs& inputs) const {
    Arrays arrays;
    for (const auto& [name, text] : inputs.files) arrays["files/" + name] = text;
    for (std::size_t index = 0; index < task_.arguments.size(); ++index) {
      const Argument& argument = task_.arguments[index];
      if (argument.is_read())
        arrays[argument.name] = array_of(argument, inputs.scalars, inputs.buffers[index].data());
    }
    return arrays;
  }

  const Task& task_;
  std::shared_ptr<NumpyProcess> process_;
  std::map<std::string, std::set<std::string>> parameters_;  // Of each function that it defines.
  int line_ = 0;                                             // Of the one that gives the answers.
};

}  // namespace

std::shared_ptr<const OracleCode> numpy_oracle(const Task& task, std::shared_ptr<NumpyProcess> process) {
  return std::make_shared<NumpyOracle>(task, std::move(process));
}

}  // namespace warpgrade::judge
