#pragma once

#include "judge/context/context.hpp"

namespace warpgrade::judge {

// The oracle's answers. For inputs with an answer slot they are computed once, and then read from the cache.
Answers answers_for(const GradingContext& context, const Oracle& oracle, const Inputs& inputs);

}  // namespace warpgrade::judge
