#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warpgrade::toolchain {

// KernelResources::waits_per_load for each function of a cubin, by its mangled name. NVIDIA does not publish
// the encoding, so this is empty for architectures other than sm_80 to sm_90. Safe on any bytes.
std::map<std::string, double> waits_per_load(std::string_view cubin, int architecture);

}  // namespace warpgrade::toolchain
