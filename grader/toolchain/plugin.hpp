#pragma once

#include <vector>

#include "toolchain/cache.hpp"

namespace warpgrade::toolchain {

std::filesystem::path build_shared_library(const std::filesystem::path& file,
                                           const std::vector<std::filesystem::path>& includes,
                                           const Cache& cache);

}  // namespace warpgrade::toolchain
