// judge/diagnosis: finds the cause of a failure, from the source, the call's record and trials at other
// sizes. It words findings, and never changes a verdict or a point. It may use execution/, values/, task/,
// the results in grading/, the toolchain and the CPU device's client.
#pragma once

#include "judge/execution/cpu_checker.hpp"
#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {

// Explains the failures of the public cases at their small sizes, by further calls that take a second at
// most. It adds causes and a condition to the result, and changes no verdict.
void explain_failures(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
                      TaskResult& result);

// After the large sizes and the timed one, whose failures may add to an explanation or refute it.
void revise_explanation(TaskResult& result);

}  // namespace warpgrade::judge
