#pragma once

#include <filesystem>
#include <vector>

#include "common/file_descriptor.hpp"

namespace warpgrade::sandbox {

// The version of Landlock that the kernel offers, or zero.
int landlock_abi();

// Denies all that this kernel's Landlock can deny, apart from what is allowed here. Missing paths are
// skipped.
class LandlockRules {
 public:
  LandlockRules();

  void allow_reading(const std::filesystem::path& path);
  void allow_writing(const std::filesystem::path& path);
  void enforce() const;

 private:
  void allow(const std::filesystem::path& path, std::uint64_t rights);

  std::uint64_t known_rights_;
  FileDescriptor rules_;
};

}  // namespace warpgrade::sandbox
