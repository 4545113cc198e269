#pragma once

#include <filesystem>
#include <system_error>

// Mount namespaces, with the calls of Linux 4.18. A failure is a std::system_error, whose code tells a
// machine that forbids them from one that is short of something.
namespace warpgrade::sandbox {

// Later mounts are seen by this process and its children only. A user namespace gives an ordinary user the
// right to mount. The user and group keep their IDs in it.
void unshare_mounts(bool with_user_namespace);

// Until this call, what the machine mounts still arrives in the namespace.
void stop_receiving_mounts();

// Covers `folder` with an empty file system in memory, which bind_mount() never copies.
void mount_empty_folder(const std::filesystem::path& folder);

// Shows the open file or folder at `target` too, with all that is mounted below it.
void bind_mount(int source, const std::filesystem::path& target);

// Holds for every mount at or below `top`, which must be a canonical path.
void make_mounts_read_only(const std::filesystem::path& top);

void change_root(const std::filesystem::path& folder);

}  // namespace warpgrade::sandbox
