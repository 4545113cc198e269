#pragma once

#include "judge/task/task.hpp"

namespace warpgrade::judge {

// For each key of a task's description that changes no grade: "KEY: why, and what to do". Such a task still
// loads, as it always has, but `verify` refuses it.
std::vector<std::string> idle_keys(const Task& task);

}  // namespace warpgrade::judge
