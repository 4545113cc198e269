#pragma once

#include <sys/types.h>

#include "sandbox/process.hpp"

namespace warpgrade::sandbox {

// Fills the scratch folder and starts a warden on the command. The program prints to `output`, and the
// warden reports to `control`.
pid_t launch_warden(Command command, const std::filesystem::path& scratch, int output, int control);

}  // namespace warpgrade::sandbox
