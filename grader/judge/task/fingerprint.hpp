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

enum class Content { work, stub, no_code };

// What the task's files hold. This is where a submission is recognised as the recorded stub.
Content content_of(const Task& task, const std::filesystem::path& root, const std::filesystem::path& file);

// The same for one task's part of a file that several share.
bool is_stub_part(const Task& task, const std::vector<Task>& others, const std::filesystem::path& root,
                  const std::filesystem::path& file);

// What task.toml records as `stub_fingerprint`, if these files are the stub.
std::string stub_fingerprint(const Task& task, const std::vector<Task>& others,
                             const std::filesystem::path& root, const std::filesystem::path& file);

}  // namespace warpgrade::judge
