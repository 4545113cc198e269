#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sandbox/warden/probe.hpp"

namespace warpgrade::sandbox {

// Makes sure that no confined program can read or change `secrets`. Returns why that cannot be done here,
// or nothing. Where file permissions are the only barrier, it takes other users' access to them away.
std::string protect(const Protections& protections, const std::vector<std::filesystem::path>& secrets);

}  // namespace warpgrade::sandbox
