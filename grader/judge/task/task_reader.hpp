#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// What assignment.toml sets for the tasks that say nothing of it.
struct TaskDefaults {
  Curve curve;
  std::set<FindingKind> advice;
};

// `hidden` is null where the course folder has no hidden cases for the task.
Task read_task(const std::filesystem::path& course, const std::string& name, const TaskDefaults& defaults,
               Table& description, Table* hidden);

Curve read_curve(Table& table, const Curve& defaults);

std::set<FindingKind> read_advice(Table& table);

}  // namespace warpgrade::judge
