#pragma once

#include "judge/context/context.hpp"

namespace warpgrade::judge {

// Which wrong answers the task's comparison lets through: "zeros", if an all-zero output, or a program's
// empty one, passes any case, and each precision in its `rejects` for which the exact answer to inputs
// rounded to it earns over half of the points. Some cases may pass that: in a single element, or a long sum,
// rounding errors can cancel. Each comes with the cases that it passes.
std::map<std::string, std::vector<std::string>> accepted_wrong_answers(const GradingContext& context,
                                                                       const Oracle& oracle);

}  // namespace warpgrade::judge
