#pragma once

#include <chrono>

#include "common/grader_error.hpp"

namespace warpgrade::judge {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline constexpr const char* deadline_message = "the grader ran out of time before it had finished";

struct Deadline {
  Clock::time_point at = Clock::time_point::max();

  void check() const {
    if (Clock::now() >= at) throw GraderError(deadline_message);
  }
};

}  // namespace warpgrade::judge
