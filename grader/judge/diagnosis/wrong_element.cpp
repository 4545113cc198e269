#include "judge/diagnosis/wrong_element.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/diagnosis/busiest_lines.hpp"

namespace warpgrade::judge {
namespace {

// One whose indices are all different, and at no edge, tells the most patterns apart.
std::optional<long> telling_element(const std::vector<long>& shape, const OutputValues& values) {
  constexpr long widest_margin = 8;  // Keeps a stencil's window whole, even if it is shifted.
  std::optional<long> best;
  long best_merit = -1;
  for (long element = 0; element < std::ssize(values.got); ++element) {
    if (values.holds(element, element)) continue;
    std::set<long> indices;
    long merit = 0;
    long margin = widest_margin;
    for (long rest = element, axis = std::ssize(shape); axis-- > 0; rest /= shape[axis]) {
      const long index = rest % shape[axis];
      merit +=
          std::min(index, 2L) + (index + 1 < shape[axis] ? 3 : 0) + (indices.insert(index).second ? 3 : 0);
      margin = std::min({margin, index, shape[axis] - 1 - index});
    }
    merit = merit * (widest_margin + 1) + margin;
    if (merit <= best_merit) continue;
    best = element;
    best_merit = merit;
  }
  return best;
}

std::string difference_in(const Dependence& dependence, const Argument& input, const Scalars& scalars) {
  const auto name = [&](const std::set<long>& elements) { return elements_name(input, scalars, elements); };
  if (name(dependence.actual) != name(dependence.needed))
    return fmt::format(" depends on {}; it should depend on {}", name(dependence.actual),
                       name(dependence.needed));
  // Long lists are cut short, and these differ only further on.
  const auto without = [](std::set<long> all, const std::set<long>& some) {
    std::erase_if(all, [&](long element) { return some.contains(element); });
    return all;
  };
  return fmt::format(" depends on {} in place of {}", name(without(dependence.actual, dependence.needed)),
                     name(without(dependence.needed, dependence.actual)));
}

class Explainer {
 public:
  Explainer(Trials& trials, const Scalars& scalars, std::size_t output)
      : trials_(trials),
        task_(trials.oracle().task()),
        scalars_(scalars),
        output_(output),
        argument_(task_.arguments[output]) {}

  std::optional<Explanation> explain() {
    const Inputs inputs = trials_.inputs_at(scalars_);
    const std::optional<CallResult> call = trials_.run(inputs, true);
    if (!call) return std::nullopt;
    const OutputValues values = values_of(trials_.oracle(), inputs, output_, call->outputs[output_]);
    const std::optional<long> element = telling_element(argument_.dimensions(scalars_), values);
    if (!element) return std::nullopt;
    name_ = fmt::format("at {}, {}", task_.size_name(scalars_), element_name(argument_, scalars_, *element));
    found_.pattern = pattern_in_values(task_, scalars_, output_, values);
    // Terms below 1 that are cut to whole numbers leave only zeros.
    if (std::ranges::count(values.got, 0.0) == std::ssize(values.got) &&
        !lines_rounding(call->record).empty())
      found_.pattern = rounded_to_whole_numbers(argument_);
    // Shifted loads give shifted results too, and are the likelier slip.
    const bool may_be_loads = found_.pattern && found_.pattern->is_shift;
    const std::optional<Pattern> in_values = found_.pattern;
    if (!in_values || may_be_loads) {
      found_.pattern.reset();
      const bool traced = !trials_.oracle().prepares_inputs() && add_dependences(call->record, *element);
      if (!traced && !in_values) return std::nullopt;
    }
    if (in_values && (!may_be_loads || !found_.pattern)) {
      found_.pattern = in_values;
      found_.finding.notes = {
          {.text = fmt::format("{0} is {1:.{3}g}, and should be {2:.{3}g}", name_, values.got[*element],
                               values.expected[*element], facts(argument_.type).integer ? 20 : 7)}};
    }
    if (may_be_loads && !found_.pattern->is_shift) {
      found_.pattern->message += ", so each result is that of a neighbour";
      found_.pattern->site = Pattern::Site::stores;
      found_.pattern->cure =
          "Check whether an element's own term belongs in its result, as it does in an inclusive scan.";
    }
    if (found_.pattern) name_pattern(call->record, *found_.pattern);
    // A library's kernel has no line of the solution.
    if (found_.finding.where.line == 0 && !call->record.launch_requests.empty())
      found_.finding.where = trials_.line_of(call->record.launch_requests.back());
    return found_;
  }

 private:
  bool add_dependences(const cpu_device::CaseRecord& record, long element) {
    const std::vector<Dependence> all = dependences_of(trials_, scalars_, output_, element);
    Finding& finding = found_.finding;
    for (const Dependence& dependence : all) {
      if (dependence.actual == dependence.needed) continue;
      const Argument& input = task_.arguments[dependence.input];
      const std::string text = name_ + difference_in(dependence, input, scalars_);
      std::vector<SourceLocation> lines = lines_touching(record, input, true);
      if (lines.empty())
        lines = lines_with(record,
                           [](const auto& it) { return it.traffic.space == cpu_device::Space::constant; });
      finding.notes.push_back({lines.empty() ? SourceLocation{} : lines.front(), text});
      const std::optional<Pattern> pattern = pattern_in(task_, scalars_, dependence, all);
      const bool is_better =
          pattern && (!found_.pattern || (pattern->is_wrong_index && !found_.pattern->is_wrong_index));
      if (is_better) found_.pattern = pattern;
      if (!is_better && finding.notes.size() > 1) continue;
      finding.where = finding.notes.back().where;
      finding.message = fmt::format("{} is made from the wrong elements of {}", argument_.name, input.name);
      finding.cure = "Follow that one element through the indices, by hand.";
    }
    if (!all.empty() && finding.notes.empty()) {
      found_.pattern = {
          fmt::format("{} is made from the right elements, but they are combined wrongly", argument_.name),
          "Check the operators, and that no term is added twice or left over from an earlier tile.",
          Pattern::Site::sum};
      found_.pattern->is_vague = true;
      finding.notes = {{.text = name_ + " depends on just the elements that it should"}};
    }
    return !all.empty();
  }

  void name_pattern(const cpu_device::CaseRecord& record, const Pattern& pattern) {
    found_.finding.message = pattern.message;
    found_.finding.cure = pattern.cure;
    const auto is_shared = [](const auto& it) { return it.traffic.space == cpu_device::Space::shared; };
    if (pattern.site == Pattern::Site::loads && pattern.is_wrong_index &&
        !lines_with(record, is_shared).empty())
      found_.finding.cure += " If this load is right, check the indices of its tile in shared memory.";
    std::vector<SourceLocation> lines;
    if (pattern.site == Pattern::Site::loads || pattern.site == Pattern::Site::end) {
      // A kernel that only prepares the data has no part in which terms are added up.
      if (!pattern.is_wrong_index && !pattern.is_shift && found_.finding.where.line != 0)
        lines = lines_summing_elsewhere(record, found_.finding.where);
      if (!lines.empty()) found_.finding.where = lines.front();
      return;
    }
    if (pattern.site == Pattern::Site::rounding) lines = lines_rounding(record);
    if (pattern.site == Pattern::Site::factor) lines = lines_scaling(record, argument_);
    if (lines.empty()) {
      lines = pattern.site == Pattern::Site::stores ? lines_touching(record, argument_, false)
                                                    : lines_of_the_sum(record, argument_);
    }
    if (!lines.empty()) found_.finding.where = lines.front();
  }

  Trials& trials_;
  const Task& task_;
  const Scalars& scalars_;
  std::size_t output_;
  const Argument& argument_;
  std::string name_;
  Explanation found_{.finding = {.kind = FindingKind::mismatch}};
};

}  // namespace

std::optional<Explanation> explain_wrong_element(Trials& trials, const Scalars& scalars, std::size_t output) {
  return Explainer(trials, scalars, output).explain();
}

}  // namespace warpgrade::judge
