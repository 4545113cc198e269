#include "judge/diagnosis/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/diagnosis/failed_call.hpp"
#include "judge/diagnosis/patterns.hpp"
#include "judge/diagnosis/sizes.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// An explanation recomputes the case, and must not hold up the first feedback.
constexpr double most_work_to_explain = 2e7;

bool has_only_wrong_values(const std::vector<Finding>& findings) {
  return std::ranges::all_of(
      findings, [](const Finding& it) { return it.severity != Severity::error || is_wrong_output(it); });
}

// The lines of the instructions that `suits`, the busiest first.
std::vector<SourceLocation> lines_with(
    const cpu_device::CaseRecord& record,
    const std::function<bool(const cpu_device::InstructionProfile&)>& suits) {
  // More would no longer point anywhere.
  constexpr std::size_t most_lines = 2;
  std::map<SourceLocation, std::uint64_t> counts;
  for (const auto& launch : record.launches) {
    for (const auto& instruction : launch.instructions) {
      if (instruction.where.line != 0 && suits(instruction)) counts[instruction.where] += instruction.threads;
    }
  }
  std::vector<SourceLocation> lines;
  for (const auto& [where, count] : counts) lines.push_back(where);
  std::ranges::stable_sort(lines, std::greater(), [&](const SourceLocation& where) { return counts[where]; });
  lines.resize(std::min(lines.size(), most_lines));
  return lines;
}

std::vector<SourceLocation> lines_touching(const cpu_device::CaseRecord& record, const Argument& argument,
                                           bool reads) {
  const auto holds_it = [&](const cpu_device::InstructionProfile& instruction) {
    return std::ranges::any_of(record.transfers, [&](const cpu_device::Transfer& transfer) {
      return transfer.argument == argument.name && transfer.allocation >> 32 == instruction.traffic.buffer;
    });
  };
  return lines_with(record, [&](const auto& instruction) {
    const cpu_device::Touch touch = instruction.form.properties().touch;
    return (touch == cpu_device::Touch::read || touch == cpu_device::Touch::async_write) == reads &&
           holds_it(instruction);
  });
}

std::vector<SourceLocation> lines_of_the_sum(const cpu_device::CaseRecord& record, const Argument& output) {
  using cpu_device::Opcode;
  // Where threads add to the output itself, that line decides how often a term counts.
  auto lines = lines_touching(record, output, false);
  const auto atomics = lines_with(
      record, [](const auto& it) { return it.form.properties().touch == cpu_device::Touch::atomic; });
  if (!lines.empty() && std::ranges::count(atomics, lines.front()) > 0) return lines;
  lines = lines_with(record, [&](const auto& it) {
    return it.form.is(Opcode::fma, Opcode::mul, Opcode::add) && it.form.type().is_float();
  });
  return lines.empty() ? lines_touching(record, output, false) : lines;
}

std::vector<SourceLocation> lines_rounding(const cpu_device::CaseRecord& record) {
  return lines_with(record, [](const auto& it) {
    return it.form.is(cpu_device::Opcode::cvt) && !it.form.types[0].is_float() && it.form.types[1].is_float();
  });
}

// The products and quotients that are not the terms of the sum.
std::vector<SourceLocation> lines_scaling(const cpu_device::CaseRecord& record, const Argument& output) {
  using cpu_device::Opcode;
  const std::vector<SourceLocation> sums = lines_of_the_sum(record, output);
  return lines_with(record, [&](const auto& it) {
    return it.form.is(Opcode::mul, Opcode::div, Opcode::neg) && it.form.type().is_float() &&
           (sums.empty() || it.where != sums.front());
  });
}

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

struct Explanation {
  Finding finding;
  std::optional<Pattern> pattern;
};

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
      found_.finding.notes = {{.text = fmt::format("{} is {:.7g}, and should be {:.7g}", name_,
                                                   values.got[*element], values.expected[*element])}};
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
      finding.notes = {{.text = name_ + " depends on just the elements that it should"}};
    }
    return !all.empty();
  }

  void name_pattern(const cpu_device::CaseRecord& record, const Pattern& pattern) {
    found_.finding.message = pattern.message;
    found_.finding.cure = pattern.cure;
    if (pattern.site == Pattern::Site::loads) return;
    std::vector<SourceLocation> lines;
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

std::vector<std::vector<Finding>*> public_findings(TaskResult& result) {
  std::vector<std::vector<Finding>*> all;
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    if (!result.task.cases[index].hidden) all.push_back(&result.cases[index].findings);
  }
  for (RuntimeOutcome& runtime : result.runtimes) all.push_back(&runtime.findings);
  return all;
}

// At another size, the same wrong index may leave the array.
void share_cause(const Finding& cause, TaskResult& result) {
  const auto follows = [&](const Finding& it) {
    return it.severity != Severity::error || is_wrong_output(it) || it.where == cause.where ||
           std::ranges::count(cause.notes, it.where, &Note::where) > 0;
  };
  for (std::vector<Finding>* findings : public_findings(result)) {
    const auto is_stray_access = [](const Finding& it) { return it.kind == FindingKind::out_of_bounds; };
    if (std::ranges::any_of(*findings, is_stray_access) && std::ranges::all_of(*findings, follows) &&
        std::ranges::none_of(*findings, &Finding::is_cause))
      findings->push_back(cause);
  }
}

// Beside another error, values may be wrong in any way at all. A wrong index can have caused that error.
bool explains(const Explanation& explanation, const std::vector<Finding>& findings) {
  const auto is_at_its_line = [&](const Finding& it) {
    const SourceLocation& where = explanation.finding.where;
    return it.severity != Severity::error || is_wrong_output(it) || it.where == where ||
           std::ranges::count(it.notes, where, &Note::where) > 0;
  };
  const std::optional<Pattern>& pattern = explanation.pattern;
  return has_only_wrong_values(findings) ||
         (pattern &&
          (pattern->is_wrong_index || (pattern->is_shift && std::ranges::all_of(findings, is_at_its_line))));
}

// An input is loaded into a tile at one line, but an overrun of the tile shows the wrong index at another.
void move_to_overrun_tile(Finding& cause, const std::vector<Finding>& findings) {
  const auto overrun = std::ranges::find_if(findings, [](const Finding& it) {
    return it.kind == FindingKind::out_of_bounds && it.place.bytes != 0 && it.place.allocation == 0;
  });
  if (overrun == findings.end()) return;
  cause.where = overrun->where;
  for (Note& note : cause.notes) note.where = overrun->where;
}

// Whether the cases fail just where threads leave before a barrier.
bool fails_only_with_leavers(const TaskResult& result) {
  bool has_passed = false;
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    const CaseResult& outcome = result.cases[index];
    if (result.task.cases[index].hidden) continue;
    const bool has_leavers = std::ranges::any_of(outcome.findings, tells_of_leavers);
    if (has_error(outcome.findings) && !has_leavers) return false;
    has_passed = has_passed || (outcome.scalars && !has_leavers);
  }
  return has_passed;
}

void explain_wrong_values(Trials& trials, const Code& code, const Sizes& sizes, CaseResult& failed,
                          TaskResult& result) {
  const Task& task = trials.oracle().task();
  const std::size_t output = *task.index_of(failed.mismatch->argument);
  const bool stands_alone = has_only_wrong_values(failed.findings);
  const auto fails = [&](const Scalars& scalars) {
    const CheckedCall checked = trials.check(scalars);
    return has_kind(checked.comparison.findings, FindingKind::mismatch) &&
           (!stands_alone || has_only_wrong_values(checked.call.record.findings));
  };
  const Scalars tiny = sizes.shrunk(*failed.scalars, fails);
  std::optional<Explanation> first = Explainer(trials, tiny, output).explain();
  if (!first || !explains(*first, failed.findings)) return;
  if (!first->pattern && fails_only_with_leavers(result)) {
    const Finding leavers = *std::ranges::find_if(failed.findings, tells_of_leavers);
    failed.findings.push_back(
        as_cause(leaving_early(code, leavers, "done their part of the work after the barrier")));
    return;
  }
  move_to_overrun_tile(first->finding, failed.findings);
  Finding& cause = failed.findings.emplace_back(as_cause(first->finding));
  if (first->pattern && (first->pattern->is_wrong_index || first->pattern->is_shift))
    share_cause(cause, result);
  // What goes wrong from tile to tile needs several of them to show.
  const std::optional<Scalars> larger = sizes.grown(tiny);
  if (first->pattern || !larger || !fails(*larger)) return;
  if (const auto second = Explainer(trials, *larger, output).explain(); second && second->pattern)
    cause = as_cause(second->finding);
}

// The first value in <<<...>>> should follow the size, and the second stay as it is.
void explain_swapped_launch(TaskResult& result) {
  constexpr double smallest_usual_block = 16;
  using Shape = std::array<std::uint32_t, 3>;
  std::map<std::string, std::pair<std::set<Shape>, std::set<Shape>>> shapes;
  for (const CaseResult& outcome : result.cases) {
    for (const auto& request : outcome.launch_requests) {
      shapes[request.kernel].first.insert(request.grid);
      shapes[request.kernel].second.insert(request.block);
    }
  }
  for (const auto& [kernel, seen] : shapes) {
    const auto& [x, y, z] = *seen.first.begin();
    if (seen.first.size() > 1 || seen.second.size() < 2 ||
        static_cast<double>(x) * y * z < smallest_usual_block)
      continue;
    Finding cause{
        .kind = FindingKind::bad_launch,
        .message = fmt::format(
            "the grid and the block of {} seem swapped: the block grows with the size, and the grid does not",
            kernel),
        .cure =
            "The grid comes first: <<<blocks, threads in a block>>>. Round the number of blocks up, and "
            "guard the kernel."};
    std::set<std::string> reasons;
    std::set<std::vector<Finding>*> spoilt;
    for (std::vector<Finding>* findings : public_findings(result)) {
      std::erase_if(*findings, [&](const Finding& it) { return it.message == cause.message; });
      for (const Finding& finding : *findings) {
        if (finding.kind != FindingKind::bad_launch || !toolchain::contains(finding.message, kernel + "<<<"))
          continue;
        cause.where = finding.where;
        if (reasons.insert(finding.cure).second) cause.notes.push_back({.text = finding.message});
        spoilt.insert(findings);
      }
    }
    for (std::vector<Finding>* findings : spoilt) findings->push_back(as_cause(cause));
  }
}

}  // namespace

void explain_failures(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
                      TaskResult& result) try {
  const Task& task = oracle.task();
  std::vector<SizeOutcome> outcomes;
  std::optional<std::size_t> failing;
  std::optional<std::size_t> chosen;
  const auto merit = [&](std::size_t index) {
    return std::pair(has_only_wrong_values(result.cases[index].findings),
                     -task.work(*result.cases[index].scalars));
  };
  for (std::size_t index = 0; index < result.cases.size(); ++index) {
    const CaseResult& outcome = result.cases[index];
    if (!outcome.scalars || task.cases[index].hidden) continue;
    const Verdict verdict = verdict_of(outcome.findings);
    if (verdict == Verdict::timeout || verdict == Verdict::not_graded) return;
    const bool failed = verdict == Verdict::wrong_answer || verdict == Verdict::runtime_error;
    outcomes.push_back({*outcome.scalars, failed});
    if (failed) failing = index;
    const bool wants_explaining = outcome.mismatch && has_kind(outcome.findings, FindingKind::mismatch) &&
                                  std::ranges::none_of(outcome.findings, &Finding::is_cause) &&
                                  task.work(*outcome.scalars) <= most_work_to_explain;
    if (wants_explaining && (!chosen || merit(index) > merit(*chosen))) chosen = index;
  }
  if (!failing) return;
  explain_swapped_launch(result);
  // Inputs that are spelt out, or made to measure, say nothing of what other sizes should look like.
  const auto is_given = [](const Case& it) {
    return !it.hidden && (it.names_npz_file() || !it.given.empty());
  };
  const auto leaves_sizes_open = [&](const Case& it) {
    return it.data.empty() && !task.is_complete(it.scalars);
  };
  if (task.is_program || !oracle.has_code() || is_given(task.cases[chosen.value_or(*failing)]) ||
      std::ranges::any_of(task.cases, [&](const Case& it) { return !it.hidden && leaves_sizes_open(it); }))
    return;
  Trials trials(context, oracle, build, task.cases[chosen.value_or(*failing)]);
  const Sizes sizes(task, outcomes);
  if (chosen) explain_wrong_values(trials, Code(build.texts), sizes, result.cases[*chosen], result);
  result.condition_of_failure =
      sizes.condition_of_failure([&](const Scalars& scalars) { return !trials.check(scalars).is_right(); });
} catch (const OutOfTrials&) {  // NOLINT(bugprone-empty-catch): what was found so far stands.
} catch (const GraderError&) {  // The grade needs no explanation.
  context.settings.deadline.check();
}

void revise_explanation(TaskResult& result) {
  explain_swapped_launch(result);
  std::optional<Condition>& condition = result.condition_of_failure;
  const auto refute = [&](const std::vector<Finding>& findings, const Scalars& scalars) {
    if (condition && has_error(findings) && !(result.task.is_complete(scalars) && condition->holds(scalars)))
      condition.reset();
  };
  for (std::size_t index = 0; index < result.cases.size() && condition; ++index) {
    const CaseResult& outcome = result.cases[index];
    const Case& graded = result.task.cases[index];
    if (!graded.hidden && outcome.scalars && !condition->holds(*outcome.scalars))
      refute(outcome.findings, graded.large.value_or(*outcome.scalars));
  }
  for (const Timed& timed : result.task.timed)
    refute(result.runtimes[timed.number].findings, timed.at.scalars);
}

}  // namespace warpgrade::judge
