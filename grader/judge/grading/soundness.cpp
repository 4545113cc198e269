#include "judge/grading/soundness.hpp"

#include <cmath>
#include <cstring>

#include "judge/execution/assessment.hpp"
#include "judge/values/arithmetic.hpp"
#include "judge/values/comparison.hpp"

namespace warpgrade::judge {
namespace {

Inputs rounded_inputs(const Task& task, const Inputs& inputs, int bits) {
  Inputs result(task, inputs.scalars);
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Memory& from = inputs.buffers[index];
    const TypeFacts& type = facts(task.arguments[index].type);
    std::vector<double> values(from.size() / type.bytes);
    arithmetic().to_doubles(type.type, from.data(), values.data(), std::ssize(values));
    for (double& value : values) {
      if (type.integer || value == 0) continue;
      const double unit = std::ldexp(1, std::ilogb(value) + 1 - bits);
      value = std::nearbyint(value / unit) * unit;
    }
    arithmetic().from_doubles(type.type, values.data(), result.buffers[index].data(), std::ssize(values));
  }
  return result;
}

void store_answer(const Answer& answer, const Matrix& output) {
  const long size = output.rows * output.columns;
  if (size == 0 || (!answer.product && !answer.elements)) return;
  const TileValues product = answer.product
                                 ? answer.product->evaluate({consecutive(0, output.rows), 0, output.columns})
                                 : TileValues{};
  if (facts(output.type).integer) {
    const void* exact =
        answer.product ? static_cast<const void*>(product.exact.data()) : answer.elements->data();
    std::memcpy(output.data, exact, size * facts(output.type).bytes);
  } else {
    const double* values = answer.product ? product.values.data() : answer.elements->as<double>();
    arithmetic().from_doubles(output.type, values, output.data, size);
  }
}

// Whether `answers` pass as the outputs for `inputs`; without them, whether zeros do.
bool passes(const GradingContext& context, const Oracle& oracle, const Inputs& inputs,
            const Answers* answers) {
  if (oracle.task().is_program) {
    const Answers right = oracle.answer(inputs);
    Arrays empty{{"stdout", {}}};
    for (const auto& [name, text] : right.texts) empty[name] = {};
    return answers == nullptr && compare_texts(oracle, inputs, right, empty).wrong == 0;
  }
  std::vector<Memory> buffers;
  Outputs outputs;
  for (const Argument& argument : oracle.task().arguments) {
    outputs.push_back(
        buffers.emplace_back(argument.is_compared() ? argument.buffer_bytes(inputs.scalars) : 0).data());
    if (answers == nullptr || !argument.is_compared()) continue;
    store_answer(answers->by_argument[outputs.size() - 1],
                 matrix_of(argument, inputs.scalars, outputs.back()));
  }
  return compare_outputs(oracle, inputs, oracle.answer(inputs), outputs, context.threads()).wrong == 0;
}

}  // namespace

std::map<std::string, std::vector<std::string>> accepted_wrong_answers(const GradingContext& context,
                                                                       const Oracle& oracle) {
  const Task& task = oracle.task();
  std::map<std::string, double> earned;
  std::map<std::string, std::vector<std::string>> accepted;
  for (const Case& each : task.cases) {
    const Inputs inputs =
        oracle.inputs_of(each, derive_seed(context.settings.seed, each.name), context.threads());
    if (passes(context, oracle, inputs, nullptr)) accepted["zeros"].push_back(each.name);
    for (const Precision& precision : oracle.has_code() ? task.tolerance.rejects : std::vector<Precision>()) {
      const Inputs rounded = rounded_inputs(task, inputs, precision.significant_bits);
      const Answers answers = oracle.answer(rounded);
      if (!passes(context, oracle, inputs, &answers)) continue;
      earned[std::string(precision.name)] += each.points;
      accepted[std::string(precision.name)].push_back(each.name);
    }
  }
  for (const auto& [name, points] : earned) {
    if (points <= (task.public_points + task.hidden_points) / 2) accepted.erase(name);
  }
  return accepted;
}

}  // namespace warpgrade::judge
