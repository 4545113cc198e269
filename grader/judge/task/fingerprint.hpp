#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// A digest of source code that comments, spacing, line ends and a byte-order mark leave unchanged.
std::string fingerprint(std::string_view source);

// The same for a task's `file` and its `sources`, which lie beside that.
std::string fingerprint_of_files(const Task& task, const std::filesystem::path& root,
                                 const std::filesystem::path& file);

// For a task that shares its file: a digest of the definitions that its function or its driver leads to,
// short of the functions of the `others`. Reading C++ by its brackets alone is rough, so this may word a
// verdict but must not decide any points.
std::string fingerprint_of_part(const Task& task, const std::vector<Task>& others,
                                const std::filesystem::path& root, const std::filesystem::path& file);

}  // namespace warpgrade::judge
