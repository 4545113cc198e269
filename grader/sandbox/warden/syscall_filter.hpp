#pragma once

namespace warpgrade::sandbox {

// Sending itself one of `outside_signals` ends this process with SIGSYS. Call it before the filter below.
void forbid_outside_signals();

// Limits this process, for good, to the system calls that computing needs. Returns false where the
// kernel has no seccomp.
bool filter_system_calls(bool gpu);

}  // namespace warpgrade::sandbox
