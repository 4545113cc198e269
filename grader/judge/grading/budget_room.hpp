#pragma once

#include "judge/context/context.hpp"

namespace warpgrade::judge {

// In a task that states neither its work nor a budget: the sizes at which a right but plain solution could
// time out, each with the reference's warp instructions.
std::map<std::string, std::uint64_t> sizes_short_of_budget(const GradingContext& context,
                                                           const Oracle& oracle);

}  // namespace warpgrade::judge
