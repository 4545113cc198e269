#pragma once

#include <filesystem>

#include "common/files.hpp"

namespace warpgrade::judge {

// Empty unless it is an ordinary file of moderate size that lies in the submission, with links followed.
inline std::optional<std::string> read_submitted_file(const std::filesystem::path& root,
                                                      const std::filesystem::path& file) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::canonical(root / file, failure);
  if (failure || !is_within(real, std::filesystem::canonical(root, failure)) || failure) return std::nullopt;
  if (std::filesystem::file_size(real, failure) > (4 << 20) || failure) return std::nullopt;
  return read_file(real);
}

}  // namespace warpgrade::judge
