#pragma once

#include "toolchain/cache.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// See Toolchain::kernels_on.
Kernels reassemble(const Options& options, const Build& build, int architecture, const Cache& cache);

}  // namespace warpgrade::toolchain
