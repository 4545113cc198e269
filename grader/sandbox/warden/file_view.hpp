#pragma once

#include <filesystem>

#include "sandbox/warden/file_access.hpp"

// What takes Landlock's place on older kernels: a root folder in a mount namespace, in which only the allowed
// files exist, under their usual paths.
namespace warpgrade::sandbox {

// Moves this process into such a view, for good. The view is built over `scratch`, which may itself be
// allowed. Descriptors that are already open still lead outside. Failure is a std::system_error.
//
// The view includes /proc, read-only, because each child needs its own /proc/self. From there, links lead to
// other processes' files. The kernel closes those to another user, and to another user namespace, so a
// program that will not become a `separate_user` gets one of those.
void enter_file_view(const FileAccess& access, const std::filesystem::path& scratch, bool separate_user);

}  // namespace warpgrade::sandbox
