#pragma once

#include <cstdint>
#include <set>

#include "toolchain/toolchain.hpp"

namespace warpgrade::toolchain {

// The innermost line of the submission at each code address that has one.
std::map<std::uint64_t, SourceLocation> host_lines(const std::filesystem::path& program,
                                                   const std::string& source_root,
                                                   const std::set<std::uint64_t>& addresses);

}  // namespace warpgrade::toolchain
