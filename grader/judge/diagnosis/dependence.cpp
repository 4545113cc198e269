#include "judge/diagnosis/dependence.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

namespace warpgrade::judge {
namespace {

using Indices = std::span<const long>;

// Halves each group that matters, so that one call rules out many elements.
void find_those_that_matter(Indices group, const std::function<bool(Indices)>& matters,
                            std::set<long>& found) {
  if (group.empty() || !matters(group)) return;
  if (group.size() == 1) {
    found.insert(group.front());
    return;
  }
  find_those_that_matter(group.first(group.size() / 2), matters, found);
  find_those_that_matter(group.subspan(group.size() / 2), matters, found);
}

class Perturber {
 public:
  Perturber(const Trials& trials, const Scalars& scalars)
      : task_(trials.oracle().task()),
        inputs_(trials.inputs_at(scalars)),
        others_(trials.inputs_at(scalars, 1)) {
    // Two draws from a narrow range often agree.
    for (int draw = 2; draw < 6; ++draw) replace_equal_values(trials.inputs_at(scalars, draw));
  }

  const Inputs& inputs() const { return inputs_; }

  std::string with_changed(std::size_t input, Indices elements, const std::function<std::string()>& observe) {
    exchange(input, elements);
    std::string seen = observe();
    exchange(input, elements);
    return seen;
  }

 private:
  void exchange(std::size_t input, Indices elements) const {
    const std::size_t size = facts(task_.arguments[input].type).bytes;
    for (const long element : elements) {
      std::byte* own = inputs_.buffers[input].data() + element * size;
      std::swap_ranges(own, own + size, others_.buffers[input].data() + element * size);
    }
  }

  void replace_equal_values(const Inputs& more) const {
    for (std::size_t input = 0; input < task_.arguments.size(); ++input) {
      const std::size_t size = facts(task_.arguments[input].type).bytes;
      for (std::size_t at = 0; at < inputs_.buffers[input].size(); at += size) {
        std::byte* other = others_.buffers[input].data() + at;
        if (std::memcmp(inputs_.buffers[input].data() + at, other, size) == 0)
          std::memcpy(other, more.buffers[input].data() + at, size);
      }
    }
  }

  const Task& task_;
  Inputs inputs_;
  Inputs others_;
};

}  // namespace

OutputValues values_of(const Oracle& oracle, const Inputs& inputs, std::size_t output,
                       const std::byte* actual) {
  const Answers answers = oracle.answer(inputs);
  const Answer& answer = answers.by_argument[output];
  if (!answer.product && !answer.elements) return {};
  const Matrix matrix = matrix_of(oracle.task().arguments[output], inputs.scalars, actual);
  const auto value_at = [&](const std::byte* elements, long index) {
    return static_cast<double>(element_value(matrix.type, elements + index * facts(matrix.type).bytes));
  };
  const long count = matrix.rows * matrix.columns;
  OutputValues values{.expected = std::vector<double>(count), .bounds = std::vector<double>(count)};
  const ErrorBound bound(oracle.task().tolerance_of(oracle.task().arguments[output]), inputs.scalars);
  visit_answer(answer, matrix, bound, 1, [&](const AnswerRun& run) {
    for (long at = 0; at < run.count; ++at) {
      const double expected = run.exact != nullptr ? value_at(run.exact, at) : run.values[at];
      values.expected[run.first + at] = expected;
      const bool is_ignored = !answer.ignored.empty() && answer.ignored[run.first + at] != 0;
      if (is_ignored && actual != nullptr) values.expected[run.first + at] = value_at(actual, run.first + at);
      values.bounds[run.first + at] = is_ignored             ? INFINITY
                                      : run.exact == nullptr ? run.bounds[at]
                                                             : bound.at(std::fabs(expected));
    }
  });
  for (long index = 0; actual != nullptr && index < count; ++index)
    values.got.push_back(value_at(actual, index));
  return values;
}

std::vector<Dependence> dependences_of(Trials& trials, const Scalars& scalars, std::size_t output,
                                       long element) {
  const Task& task = trials.oracle().task();
  Perturber perturber(trials, scalars);
  const std::size_t size = facts(task.arguments[output].type).bytes;
  const auto by_solution = [&] {
    const auto call = trials.run(perturber.inputs());
    if (!call) throw OutOfTrials{};
    return std::string(reinterpret_cast<const char*>(call->outputs[output]) + element * size, size);
  };
  const auto by_oracle = [&] {
    trials.check_time();
    const double value = values_of(trials.oracle(), perturber.inputs(), output, nullptr).expected[element];
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  const std::string got = by_solution();
  const std::string expected = by_oracle();
  std::vector<Dependence> all;
  for (std::size_t input = 0; input < task.arguments.size(); ++input) {
    if (!task.arguments[input].is_read()) continue;
    Dependence& dependence = all.emplace_back(Dependence{input});
    std::vector<long> elements(task.arguments[input].elements(scalars));
    std::iota(elements.begin(), elements.end(), 0);
    find_those_that_matter(
        elements, [&](Indices group) { return perturber.with_changed(input, group, by_oracle) != expected; },
        dependence.needed);
    const auto moves = [&](Indices group) {
      return perturber.with_changed(input, group, by_solution) != got;
    };
    for (const long& needed : dependence.needed)
      find_those_that_matter({&needed, 1}, moves, dependence.actual);
    std::erase_if(elements, [&](long index) { return dependence.needed.contains(index); });
    find_those_that_matter(elements, moves, dependence.actual);
    // Changes to a whole group can cancel in a sum of integers.
    for (const long& used : dependence.actual) {
      if (!dependence.needed.contains(used) &&
          perturber.with_changed(input, {&used, 1}, by_oracle) != expected)
        dependence.needed.insert(used);
    }
  }
  return by_solution() == got ? all : std::vector<Dependence>{};
}

}  // namespace warpgrade::judge
