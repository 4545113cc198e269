#pragma once

#include <nlohmann/json.hpp>

#include "judge/context/context.hpp"

namespace warpgrade::judge {

// Builds a solution for a GPU that is older than the target, and runs and times it there. `graded` is the
// task's finished entry in the report, which this only reads: whatever goes wrong ends up in the answer's
// "note". Returns the entry's "older_gpu".
nlohmann::json run_on_older_gpu(const GradingContext& context, const Task& task,
                                const std::filesystem::path& root, const std::filesystem::path& file,
                                const nlohmann::json& graded);

}  // namespace warpgrade::judge
