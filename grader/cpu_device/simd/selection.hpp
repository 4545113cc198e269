// Vector handlers for the common instructions. They only add speed: each gives the bits of the general
// handler, and leaves anything unusual to it.
// May use: exec, ir, lanes.
#pragma once

#include "cpu_device/simd/table.hpp"

namespace warpgrade::cpu_device::simd {

// A faster handler than the general one, with the same results; null when there is none.
Handler handler_for(const Instruction& instruction);
// The same handler for a block in lockstep; null when there is none.
BlockHandler block_handler_for(Handler handler);

}  // namespace warpgrade::cpu_device::simd
