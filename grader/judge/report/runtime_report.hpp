#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {

// A task's "runtime": null if no workload has one. With several, its times are their weighted geometric
// means.
nlohmann::json runtime_report(const TaskResult& result, const Score& score);

std::string runtime_note(const TaskResult& result);

}  // namespace warpgrade::judge
