#pragma once

#include "cpu_device/events/events.hpp"
#include "cpu_device/races/shadow_cell.hpp"

namespace warpgrade::cpu_device {

struct Race {
  const Access& access;
  u32 offset;
  const AccessRecord& earlier;
  const AccessRecord& later;
};

// A race is reported at the line that writes, once.
bool is_unreported(const Race& race);
void report_race(const Race& race);

}  // namespace warpgrade::cpu_device
