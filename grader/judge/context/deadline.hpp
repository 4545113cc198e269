#pragma once

#include <atomic>
#include <chrono>

#include "common/grader_error.hpp"

namespace warpgrade::judge {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Set by a signal handler. It brings every deadline forward to now.
inline std::atomic<bool> interrupted = false;

struct Deadline {
  Clock::time_point at = Clock::time_point::max();

  bool has_passed() const { return interrupted || Clock::now() >= at; }
  static const char* message() {
    return interrupted ? "the grader was interrupted before it had finished"
                       : "the grader ran out of time before it had finished";
  }
  void check() const {
    if (has_passed()) throw GraderError(message());
  }
};

}  // namespace warpgrade::judge
