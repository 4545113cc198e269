#pragma once

#include <string>
#include <string_view>

namespace warpgrade::judge {

// A digest of source code that comments, spacing, line ends and a byte-order mark leave unchanged.
std::string fingerprint(std::string_view source);

}  // namespace warpgrade::judge
