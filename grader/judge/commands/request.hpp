#pragma once

#include <memory>

#include "judge/context/context.hpp"

namespace warpgrade::judge {

// Reads the assignment and the settings, and finds the GPU.
std::unique_ptr<GradingContext> open_context(const nlohmann::json& request);

// The request's "tasks", or all, in the assignment's order.
std::vector<const Task*> chosen_tasks(const nlohmann::json& request, const Assignment& assignment);

// The submission's files that go by the name of the task's.
std::vector<std::string> named_files(const nlohmann::json& request, const Task& task);

}  // namespace warpgrade::judge
