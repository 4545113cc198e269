#pragma once

#include <algorithm>

namespace warpgrade::judge {

// How long one step of a program may take. No limit ends a program merely because the machine is busy.
struct Patience {
  double cpu_seconds = 0;  // Zero on a GPU, where waiting for a kernel spins.
  double wall_seconds = 0;

  static Patience for_host_code(double seconds) { return {seconds, 12 * std::max(seconds, 1.0)}; }

  // `wall` leaves out the time for which the program waited for the CPU device.
  bool is_spent(double cpu, double wall) const {
    if (wall > wall_seconds) return true;
    if (cpu_seconds == 0) return false;
    const bool asleep = wall > std::max(cpu_seconds, 2.0) && cpu < 0.02 * wall;
    return cpu > cpu_seconds || asleep;
  }
};

}  // namespace warpgrade::judge
