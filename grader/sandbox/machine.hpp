#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace warpgrade::sandbox {

// The most that one confined program may take: the machine's or container's memory, less room for us.
std::uint64_t usable_memory();

// The number that follows `label` in a file of /proc or /sys, or zero.
std::uint64_t number_after(std::string_view text, std::string_view label);

// What every confined program may read and run. It holds the system's software and nobody's data.
const std::vector<std::filesystem::path>& system_paths();
bool is_system_path(const std::filesystem::path& path);

// Whether every folder down to `path` lets other users through, and `path` lets them do anything.
bool is_open_to_others(const std::filesystem::path& path);

// The absolute folders of our PATH, then the system's.
std::vector<std::filesystem::path> program_folders();
// The file that a shell would run for `name`, or an empty path.
std::filesystem::path find_program(const std::filesystem::path& name);

}  // namespace warpgrade::sandbox
