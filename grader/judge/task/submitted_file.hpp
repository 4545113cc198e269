#pragma once

#include <filesystem>

#include "common/files.hpp"

namespace warpgrade::judge {

// No source that a person wrote comes near this.
inline constexpr std::uintmax_t largest_source_bytes = 4 << 20;

// Whether it names a file within whatever folder it is taken from, and can stand in an #include.
inline bool is_plain_name(const std::string& name) {
  const std::filesystem::path path = name;
  return path.is_relative() && path.has_filename() && path == path.lexically_normal() &&
         !name.starts_with('.') && name.find_first_of("\"\r\n") == std::string::npos;
}

// Empty unless it is an ordinary file of moderate size that lies in the submission, with links followed.
inline std::optional<std::string> read_submitted_file(const std::filesystem::path& root,
                                                      const std::filesystem::path& file) {
  std::error_code failure;
  const std::filesystem::path real = std::filesystem::canonical(root / file, failure);
  if (failure || !is_within(real, std::filesystem::canonical(root, failure)) || failure) return std::nullopt;
  if (std::filesystem::file_size(real, failure) > largest_source_bytes || failure) return std::nullopt;
  return read_file(real);
}

}  // namespace warpgrade::judge
