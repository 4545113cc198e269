#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// A program's are scalars alone.
std::vector<Argument> read_arguments(Table& description, bool of_program);

const TypeFacts& read_type(Table& table);

// The `tolerance` and the `outliers` of a task or of one output, if it has either.
std::optional<Tolerance> read_tolerance(Table& owner, const Scalars& names);

// Every scalar with a stand-in value, to try expressions on.
Scalars scalar_names(const std::vector<Argument>& arguments);

std::optional<ValueRange> read_range(Table& table, const std::string& key, const Argument& buffer);

// Such as a C++ function or parameter may be called.
std::string read_identifier(Table& table, const std::string& key);

}  // namespace warpgrade::judge
