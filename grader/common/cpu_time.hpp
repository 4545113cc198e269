#pragma once

#include <cstdint>
#include <ctime>

namespace warpgrade {

// Zero if the clock can't be read, as that of a process which has ended.
inline std::int64_t nanoseconds_on(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Processor time stands still while a thread waits for a core, so a loaded machine does not add to it.
inline std::int64_t thread_cpu_nanoseconds() { return nanoseconds_on(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace warpgrade
