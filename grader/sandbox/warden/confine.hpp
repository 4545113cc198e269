#pragma once

#include <sys/types.h>

#include "sandbox/warden/options.hpp"

namespace warpgrade::sandbox {

// Applies every protection that this machine has to the calling process, and replaces it with the program.
[[noreturn]] void confine_and_execute(const WardenOptions& options, std::optional<uid_t> user,
                                      bool file_view);

}  // namespace warpgrade::sandbox
