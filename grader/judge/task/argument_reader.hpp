#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// With the task's tolerance, which theirs may build on. A program's arguments are scalars alone.
void read_arguments(Table& description, Task& task);

const TypeFacts& read_type(Table& table);

// The `tolerance` and the `outliers` of a task or of one output, if it has either. `outliers` alone adds to
// the `usual` tolerance.
std::optional<Tolerance> read_tolerance(Table& owner, const Scalars& names, const Tolerance& usual = {});

// Every scalar with a stand-in value, to try expressions on.
Scalars scalar_names(const Task& task);

std::optional<ValueRange> read_range(Table& table, const std::string& key, const Argument& buffer);

// Such as a C++ function or parameter may be called.
std::string read_identifier(Table& table, const std::string& key);

}  // namespace warpgrade::judge
