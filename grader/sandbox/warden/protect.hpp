#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpgrade::sandbox {

struct Protections {
  int landlock = 0;  // The version of its interface, or zero.
  bool seccomp = false;
  bool separate_user = false;
};

// Tries each protection for real.
Protections probe_protections();

// Makes sure that no confined program can read or change `secrets`. Returns why that cannot be done here,
// or nothing. Where file permissions are the only barrier, it takes other users' access to them away.
std::string protect(const Protections& protections, const std::vector<std::filesystem::path>& secrets);

}  // namespace warpgrade::sandbox
