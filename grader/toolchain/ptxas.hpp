#pragma once

#include <string_view>

#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// Reads what `ptxas -v` printed.
Kernels kernel_resources(std::string_view log);

// The submission's line behind the PTX line or the function that a message names, or an empty place.
SourceLocation source_of_ptxas_message(std::string_view message, std::string_view ptx);

}  // namespace warpgrade::toolchain
