#pragma once

#include <poll.h>

#include <span>

#include "cpu_device/client/status.hpp"

namespace warpgrade::cpu_device {

// This process's own, which the judge reads.
DeviceStatus& device_status();

// As poll() with no time limit. Every wait goes through here, so that the judge can tell who waits for whom.
int wait_for_any(std::span<pollfd> channels);

}  // namespace warpgrade::cpu_device
