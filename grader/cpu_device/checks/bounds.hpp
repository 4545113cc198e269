#pragma once

#include "cpu_device/events/events.hpp"

namespace warpgrade::cpu_device {

// For an address that belongs to no region. It ends the launch, as on a GPU.
[[noreturn]] void report_wild_address(const Execution& where, u32 lane, Space space, u64 address,
                                      Touch touch);
// For one that is outside its region, in a freed one, or misaligned. Only the last ends the launch.
void report_bad_offset(const Access& access, u32 lane);

}  // namespace warpgrade::cpu_device
