#pragma once

#include "judge/context/context.hpp"
#include "judge/execution/call_result.hpp"
#include "judge/values/comparison.hpp"

namespace warpgrade::judge {

// Gives one call's findings their final severity: causes that spoilt the result become errors, and the
// instructor's `advice` kinds do not stay errors. A call that never returned keeps an error in any case.
void settle_severities(std::vector<Finding>& findings, bool returned, bool output_is_wrong,
                       const std::set<FindingKind>& advice);

// The case's inputs at a large size, whose answer is kept under that name.
Inputs kept_inputs(const GradingContext& context, const Oracle& oracle, const Case& graded,
                   const AnswerSlot& slot);

// Compares what a call left with what it should have, adds changed inputs to the call's findings, and settles
// them. Wrong elements are among the comparison's findings only. A GPU's timed calls have a
// `projection_seed`.
Comparison assess(const GradingContext& context, const Oracle& oracle, const Inputs& inputs, CallResult& call,
                  std::optional<std::uint64_t> projection_seed = {});

}  // namespace warpgrade::judge
