#pragma once

#include "cpu_device/simd/table.hpp"

namespace warpgrade::cpu_device::simd {

// A faster handler than the general one, with the same results; null when there is none.
Handler handler_for(const Instruction& instruction);

}  // namespace warpgrade::cpu_device::simd
