#pragma once

#include <cmath>
#include <set>

#include "judge/diagnosis/trials.hpp"

namespace warpgrade::judge {

// One output of a call beside its answer.
struct OutputValues {
  std::vector<double> got;
  std::vector<double> expected;
  std::vector<double> bounds;

  // Whether element `found` holds the answer to element `wanted`.
  bool holds(long found, long wanted) const {
    return got[found] == expected[wanted] || std::fabs(got[found] - expected[wanted]) <= bounds[wanted];
  }
};

// Empty if the oracle leaves this output to its own comparison. Without `actual`, `got` stays empty.
OutputValues values_of(const Oracle& oracle, const Inputs& inputs, std::size_t output,
                       const std::byte* actual);

// The elements of one input that one element of an output is made from.
struct Dependence {
  std::size_t input;
  std::set<long> actual;
  std::set<long> needed;
};

// Changes inputs and sees whether the element moves, in the solution and in the oracle. Empty if it also
// moves by itself.
std::vector<Dependence> dependences_of(Trials& trials, const Scalars& scalars, std::size_t output,
                                       long element);

}  // namespace warpgrade::judge
