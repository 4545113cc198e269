#pragma once

#include "judge/values/oracle.hpp"
#include "judge/values/output_comparer.hpp"

namespace warpgrade::judge {

struct Comparison {
  std::vector<Finding> findings;     // `mismatch` and `unwritten_output`.
  std::optional<Mismatch> mismatch;  // Only where all was compared.
  std::uint64_t wrong = 0;
};

// With a `projection_seed`, only those rows of a product are computed that a secret projection doubts most.
// That is for a GPU's timed calls, which are many and each have new values.
Comparison compare_outputs(const Oracle& oracle, const Inputs& inputs, const Answers& answers,
                           const Outputs& outputs, unsigned threads,
                           std::optional<std::uint64_t> projection_seed = {});

// For a program, which has `written` its standard output and its files.
Comparison compare_texts(const Oracle& oracle, const Inputs& inputs, const Answers& answers,
                         const Arrays& written);

// An `input_modified` finding for each input that had to be left alone and was not.
std::vector<Finding> changed_inputs(const Task& task, const Inputs& inputs, const Outputs& outputs);

}  // namespace warpgrade::judge
