#pragma once

#include "cpu_device/checks/watch.hpp"

namespace warpgrade::cpu_device {

struct Race {
  const Access& access;
  u32 offset;
  const Stamp& earlier;
  const Stamp& later;
};

// A race is reported at the line that writes, once.
bool is_news(const Race& race);
void report_race(const Race& race);

}  // namespace warpgrade::cpu_device
