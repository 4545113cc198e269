// For a task's driver and provided files. What lies between a call's first start and its last stop is timed,
// and is held to the rules. Both wait for the device.
#pragma once

extern "C" void warpgrade_start_timing();
extern "C" void warpgrade_stop_timing();
