#pragma once

#include "judge/runtime/outcome.hpp"
#include "judge/session/session.hpp"

namespace warpgrade::judge {

RuntimeOutcome model_runtime(const Session& session, const Oracle& oracle, const toolchain::Build& build);

// Only then is there advice on speed.
bool leaves_points_to_gain(const Task& task, const Runtime& runtime);

// What the model would advise, for a task whose time is measured.
std::vector<Finding> performance_advice(const Session& session, const Oracle& oracle,
                                        const toolchain::Build& build);

// The model's time for the task's solution, or the recorded one where the solution is absent.
double modelled_reference_ms(const Session& session, const Oracle& oracle);

}  // namespace warpgrade::judge
