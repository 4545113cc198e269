#pragma once

#include <sched.h>

namespace warpgrade {

// Those that this process may run on, which a scheduler such as Slurm narrows.
inline unsigned usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace warpgrade
