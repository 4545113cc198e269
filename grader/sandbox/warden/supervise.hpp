#pragma once

#include "sandbox/warden/options.hpp"

namespace warpgrade::sandbox {

// Runs the program confined, holds it to its limits, and reports on the control socket. Returns
// once that socket is closed, with no process and no scratch folder left.
void supervise(const WardenOptions& options);

}  // namespace warpgrade::sandbox
