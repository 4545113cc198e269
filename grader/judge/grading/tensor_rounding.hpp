#pragma once

#include "judge/context/context.hpp"

namespace warpgrade::judge {

// Tensor cores cut their sums off where the CPU device rounds most of them. For a task whose solution uses
// them, these are the sizes at which the tolerance leaves a GPU too little room for that, each with the
// `relative` that would do.
std::map<std::string, double> sizes_too_tight_for_tensor_cores(const GradingContext& context,
                                                               const Oracle& oracle);

}  // namespace warpgrade::judge
