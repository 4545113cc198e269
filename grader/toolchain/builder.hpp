#pragma once

#include "toolchain/cache.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// Takes the build from the cache, or makes and stores it.
Build build_source(const Options& options, const Source& source, const Cache& cache);

}  // namespace warpgrade::toolchain
