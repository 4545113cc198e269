#pragma once

#include <string>

namespace warpgrade::cpu_device {

// Makes one module of the PTX of files that were compiled with -rdc, each of which ends in a zero byte.
// Any other text is a whole module already.
std::string linked_ptx(std::string files);

}  // namespace warpgrade::cpu_device
