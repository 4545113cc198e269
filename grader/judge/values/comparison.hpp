#pragma once

#include "judge/values/oracle.hpp"
#include "judge/values/tally.hpp"

namespace warpgrade::judge {

enum class Coverage {
  all,
  // For sizes at which a whole product takes too long: the rows that a secret projection doubts most.
  projected,
  // For a run that executed some blocks only: a seeded choice of the elements that were written.
  written,
};

struct Comparison {
  std::vector<Finding> findings;     // `mismatch` and `unwritten_output`.
  std::optional<Mismatch> mismatch;  // Only where all was compared.
  std::uint64_t written = 0;         // Not counted for Coverage::projected.
  std::uint64_t checked = 0;
  std::uint64_t wrong = 0;
};

Comparison compare_outputs(const Oracle& oracle, const Inputs& inputs, const Outputs& outputs,
                           Coverage coverage, std::uint64_t seed, unsigned threads);

// An `input_modified` finding for each input that had to be left alone and was not.
std::vector<Finding> changed_inputs(const Task& task, const Inputs& inputs, const Outputs& outputs);

}  // namespace warpgrade::judge
