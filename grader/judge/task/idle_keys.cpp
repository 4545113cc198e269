#include "judge/task/idle_keys.hpp"

#include <algorithm>

namespace warpgrade::judge {

std::vector<std::string> idle_keys(const Task& task) {
  std::vector<std::string> found;
  const auto note_if = [&](bool idle, const std::string& text) {
    if (idle) found.push_back(text);
  };
  const auto is_real_input = [](const Argument& it) { return it.is_read() && !facts(it.type).integer; };
  note_if(!task.tolerance.rejects.empty() && std::ranges::none_of(task.arguments, is_real_input),
          "tolerance.rejects: the task has no floating-point input to round. Remove it.");
  note_if(task.rules.empty() && std::ranges::any_of(task.cases, &Case::judges_rules),
          "cases.rules: the task has no rules to judge. Add a [[rules]] table, or remove it.");
  for (const Argument& argument : task.arguments) {
    const bool has_limits = !argument.is_buffer() && argument.limits != argument.range_of_type();
    note_if(!argument.choices.empty() && has_limits,
            "arguments." + argument.name +
                ": min and max have no effect on an argument with choices. Remove them.");
  }
  note_if(task.rules.empty() && task.policy.rule_cost != 1,
          "rule_cost: the task has no rules to break. Add some, or remove it.");
  for (const Timed& timed : task.timed) {
    note_if(!timed.vendor.empty() && !std::filesystem::is_regular_file(timed.vendor),
            "timed.vendor: there is no such file. Give its path from the task's folder.");
    note_if(timed.peak_work != task.declared_work.peak && task.declared_work.amount.text == "0",
            "timed.peak_multiply_adds: the task declares no multiply_adds. Add those, or remove it.");
  }
  return found;
}

}  // namespace warpgrade::judge
