#pragma once

#include <map>
#include <string_view>

namespace warpgrade::toolchain {

// build.sh and headers/, by their paths. They are part of the program, so there is nothing to install.
const std::map<std::string_view, std::string_view>& embedded_files();

}  // namespace warpgrade::toolchain
