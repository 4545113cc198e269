#pragma once

#include <nlohmann/json.hpp>

#include "judge/task/task.hpp"

namespace warpgrade::judge {

// A digest of all that the assignment contributes to a task's grade. `files` are its two descriptions.
std::string task_key(const std::filesystem::path& root, const Task& task, nlohmann::json settings,
                     const nlohmann::json& files);

}  // namespace warpgrade::judge
