#pragma once

#include "cpu_device/server/copy.hpp"

namespace warpgrade::cpu_device::calls {

// These queue a valid copy or fill in its stream, and wait for it where CUDA would.
void queue_copy(Context& context, Exchange& call, const Copy& copy);
void queue_fill(Context& context, const Exchange& call, const Copy& copy, u8 value);

}  // namespace warpgrade::cpu_device::calls
