#pragma once

namespace warpgrade::sandbox {

// Limits this process, for good, to the system calls that computing needs. Returns false where libseccomp
// or the kernel's support is missing.
bool filter_system_calls(bool gpu);

}  // namespace warpgrade::sandbox
