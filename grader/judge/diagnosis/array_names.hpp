#pragma once

#include "cpu_device/client/profile.hpp"
#include "judge/diagnosis/code.hpp"

namespace warpgrade::judge {

// Gives the launch's arrays the names and shapes that they have in the kernel's source.
void name_arrays(const Code& code, cpu_device::LaunchProfile& launch);

}  // namespace warpgrade::judge
