#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

std::vector<Argument> read_arguments(Table& description);

// Every scalar with a stand-in value, to try expressions on.
Scalars scalar_names(const std::vector<Argument>& arguments);

std::optional<ValueRange> read_range(Table& table, const std::string& key, ElementType type);

// Such as a C++ function or parameter may be called.
std::string read_identifier(Table& table, const std::string& key);

}  // namespace warpgrade::judge
