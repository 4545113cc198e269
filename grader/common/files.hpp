#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpgrade {

// Throws a GraderError that says what could not be done and, from errno, why.
[[noreturn]] void throw_system_error(std::string_view action);

// Empty if the file cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& file);

// Failing to write is a GraderError.
void write_file(const std::filesystem::path& file, std::string_view bytes);
// Other processes see the old content or all of the new.
void write_atomically(const std::filesystem::path& file, std::string_view bytes);

// Whether `path` is `folder` or lies below it, by their spelling alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace warpgrade
