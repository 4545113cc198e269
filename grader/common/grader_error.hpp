#pragma once

#include <stdexcept>

namespace warpgrade {

// The fault is ours or the machine's, not the submission's: the points stay open.
struct GraderError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpgrade
