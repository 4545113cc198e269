#pragma once

#include "judge/diagnosis/dependence.hpp"

namespace warpgrade::judge {

// A regular way in which a result differs from its answer.
struct Pattern {
  // `end` is where the terms stop: at the loads, unless the grid is too small.
  enum class Site { loads, end, sum, factor, rounding, stores };

  std::string message;
  std::string cure;
  Site site = Site::loads;
  // It can only come from a wrong index, so it also explains a race or an access out of bounds.
  bool is_wrong_index = false;
  bool is_shift = false;
  bool is_vague = false;  // It only says what is not wrong.
};

Pattern rounded_to_whole_numbers(const Argument& output);
// Such as a factor, rounding, or right values in the wrong places.
std::optional<Pattern> pattern_in_values(const Task& task, const Scalars& scalars, std::size_t output,
                                         const OutputValues& values);
// Such as a transposed input, or missing terms. `all` holds the element's dependences on every input.
std::optional<Pattern> pattern_in(const Task& task, const Scalars& scalars, const Dependence& dependence,
                                  const std::vector<Dependence>& all);

// Such as "B[0..6][1]".
std::string elements_name(const Argument& argument, const Scalars& scalars, const std::set<long>& elements);

}  // namespace warpgrade::judge
