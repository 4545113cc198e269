#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// `hidden` is null where the course folder has no hidden cases for the task.
Task read_task(const std::filesystem::path& course, const std::string& name, const Curve& curve,
               Table& description, Table* hidden);

// A value for each of the task's scalars, held to their limits.
Scalars read_scalars(Table& table, const Task& task);

Curve read_curve(Table& table, const Curve& defaults);

}  // namespace warpgrade::judge
