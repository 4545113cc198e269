#pragma once

#include <nlohmann/json.hpp>

#include "judge/values/inputs.hpp"

namespace warpgrade::judge {

// A task that is graded on one data file or one size, in place of its own cases.
struct SingleCase {
  Task task;
  std::optional<Inputs> inputs;  // Of the data file.
};

// From the request's "input" or "case", if it has either. `tasks` are those that it chose.
std::optional<SingleCase> read_single_case(const nlohmann::json& request, std::vector<const Task*> tasks,
                                           unsigned threads);

}  // namespace warpgrade::judge
