// Explains one wrong element of an output: what it was made from, the pattern, and the line.
#pragma once

#include <optional>

#include "judge/diagnosis/patterns.hpp"

namespace warpgrade::judge {

struct Explanation {
  Finding finding;
  std::optional<Pattern> pattern;
};

// `scalars` should be a tiny failing size, because the call is repeated with changed inputs.
std::optional<Explanation> explain_wrong_element(Trials& trials, const Scalars& scalars, std::size_t output);

}  // namespace warpgrade::judge
