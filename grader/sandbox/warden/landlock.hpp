#pragma once

#include <filesystem>

#include "common/file_descriptor.hpp"
#include "sandbox/warden/file_access.hpp"

namespace warpgrade::sandbox {

// The version of Landlock that the kernel offers, or zero.
int landlock_abi();

// Denies all that this kernel's Landlock can deny, apart from `access`.
class LandlockRules {
 public:
  explicit LandlockRules(const FileAccess& access);

  void enforce() const;

 private:
  void allow(const std::filesystem::path& path, std::uint64_t rights);

  std::uint64_t known_rights_;
  FileDescriptor rules_;
};

}  // namespace warpgrade::sandbox
