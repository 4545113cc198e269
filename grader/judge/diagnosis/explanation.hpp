#pragma once

#include "judge/execution/cpu_checker.hpp"
#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {

// Explains the failures of the public cases at their small sizes, by further calls that take a second at
// most. It adds causes and a condition to the result, and changes no verdict.
void explain_failures(const Session& session, const Oracle& oracle, const toolchain::Build& build,
                      TaskResult& result);

// After the large sizes and the timed one, whose failures may add to an explanation or refute it.
void revise_explanation(TaskResult& result);

}  // namespace warpgrade::judge
