#pragma once

#include <optional>
#include <span>
#include <string>

#include "cpu_device/client/profile.hpp"

namespace warpgrade::model {

// A way in which single instructions waste time.
struct Flaw {
  bool (*shown_by)(const cpu_device::LaunchProfile&, const cpu_device::InstructionProfile&);
  // Changes the counters to those that the instruction would have without the flaw.
  void (*remove)(cpu_device::InstructionProfile&);
  std::string (*describe)(const cpu_device::InstructionProfile&);
  const char* cure;
  bool whole_kernel = false;  // One change cures it on all lines.
};

std::span<const Flaw> known_flaws();

}  // namespace warpgrade::model
