#pragma once

#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// What the cache keeps of a build beside its programs.
std::string to_record(const Build& build);
// Empty if the record is damaged.
std::optional<Build> from_record(const std::string& record);

}  // namespace warpgrade::toolchain
