#include "judge/commands/single_case.hpp"

#include <algorithm>
#include <utility>

#include "judge/diagnosis/chosen_case.hpp"
#include "judge/task/mistake.hpp"
#include "judge/values/data_file.hpp"

namespace warpgrade::judge {
namespace {

// The task as it is when one case earns all of its correctness points.
Task with_one_case(Task task, Case only, const Scalars& scalars) {
  const auto size = [&](const Scalars& of) { return task.elements(&Argument::is_read, of); };
  only.judges_rules = std::ranges::any_of(task.cases, [&](const Case& each) {
    return each.judges_rules && task.is_complete(each.scalars) && task.is_complete(scalars) &&
           size(each.scalars) <= size(scalars);
  });
  only.points = task.public_points += std::exchange(task.hidden_points, 0);
  task.key += " " + only.name;
  task.cases = {std::move(only)};
  task.timed.clear();
  return task;
}

SingleCase case_of_file(const std::filesystem::path& file, std::vector<const Task*> tasks, unsigned threads) {
  std::erase_if(tasks, [](const Task* task) { return !task->data; });
  if (tasks.size() != 1) {
    throw BadInput(Mistake{
        .message = tasks.empty() ? "no chosen task reads data files" : "several tasks read data files",
        .cure = "Name one that does with --task."});
  }
  Inputs inputs = read_data_file(*tasks[0], file, threads);
  return {with_one_case(*tasks[0], {.name = file.filename(), .data = file}, inputs.scalars),
          std::move(inputs)};
}

SingleCase case_of_size(const std::string& size, const Task& task) {
  if (task.is_program)
    throw BadInput(Mistake{.message = task.name + " is a whole program, and has no case to choose",
                           .cure = "Try it on your own input with: make run"});
  const Scalars scalars = scalars_named(task, size);
  return {with_one_case(task, {.name = task.size_name(scalars), .scalars = scalars, .shows_values = true},
                        scalars)};
}

}  // namespace

std::optional<SingleCase> read_single_case(const nlohmann::json& request, std::vector<const Task*> tasks,
                                           unsigned threads) {
  const nlohmann::json file = request.value("input", nlohmann::json());
  const nlohmann::json size = request.value("case", nlohmann::json());
  if (size.is_null() && file.is_null()) return std::nullopt;
  if (size.is_null()) return case_of_file(file.get<std::string>(), std::move(tasks), threads);
  if (tasks.size() != 1 || !file.is_null())
    throw BadInput(Mistake{.message = "a case belongs to one task, and takes no data file",
                           .cure = "Name the task with TASK= or --task."});
  return case_of_size(size.get<std::string>(), *tasks[0]);
}

}  // namespace warpgrade::judge
