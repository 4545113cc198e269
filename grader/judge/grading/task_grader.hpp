#pragma once

#include <functional>

#include "judge/grading/task_result.hpp"
#include "judge/session/session.hpp"

namespace warpgrade::judge {

using Progress = std::function<void(const char* stage, std::size_t done, std::size_t total)>;

// Runs a built task's cases on each device, and finds its runtime. `given` is the data of its only case.
// A GraderError leaves `result` as far as it got.
void grade_program(const Session& session, const Oracle& oracle, const toolchain::Build& build,
                   const Inputs* given, const Progress& progress, TaskResult& result);

}  // namespace warpgrade::judge
