#pragma once

#include <map>
#include <string>
#include <string_view>

#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// The main loop of each function of a cubin, by its mangled name. NVIDIA does not publish
// the encoding, so this is empty for architectures other than sm_80 to sm_90. Safe on any bytes.
std::map<std::string, MainLoop> main_loops(std::string_view cubin, int architecture);

}  // namespace warpgrade::toolchain
