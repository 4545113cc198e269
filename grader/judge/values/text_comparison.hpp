#pragma once

#include "judge/task/task.hpp"

namespace warpgrade::judge {

// How one output of a program differs from its answer; empty if it is within the tolerance. Numbers are
// compared as numbers, in a text, a Netpbm image or a file of a declared type. All else must be equal, but
// for white space.
std::string text_difference(const Task& task, const Scalars& scalars, const std::string& name,
                            std::string_view expected, std::string_view actual);

}  // namespace warpgrade::judge
