#include "sandbox/warden/mounts.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include <climits>
#include <memory>
#include <set>
#include <vector>

#include "common/file_descriptor.hpp"
#include "common/files.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

void require(bool succeeded, std::string_view action, const fs::path& subject) {
  if (succeeded) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", action, subject.string()));
}

void write_setting(const fs::path& file, std::string_view text) {
  const FileDescriptor setting(::open(file.c_str(), O_WRONLY | O_CLOEXEC));
  require(setting && ::write(setting.get(), text.data(), text.size()) >= 0, "write", file);
}

// Sorted, so that each comes before those below it.
std::set<fs::path> mount_points_within(const fs::path& top) {
  const char* table_name = "/proc/self/mounts";
  const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent(table_name, "re"), ::endmntent);
  require(table != nullptr, "read", table_name);
  std::set<fs::path> points;
  std::vector<char> line(std::size_t{8} * PATH_MAX);  // Two paths, where an escape takes four bytes.
  for (mntent entry{}; ::getmntent_r(table.get(), &entry, line.data(), static_cast<int>(line.size()));) {
    if (is_within(entry.mnt_dir, top)) points.insert(entry.mnt_dir);
  }
  return points;
}

// In a user namespace, a remount that would drop one of these is refused.
unsigned long locked_flags(const struct statvfs& status) {
  return ((status.f_flag & ST_NOSUID) != 0 ? MS_NOSUID : 0) |
         ((status.f_flag & ST_NODEV) != 0 ? MS_NODEV : 0) |
         ((status.f_flag & ST_NOEXEC) != 0 ? MS_NOEXEC : 0);
}

}  // namespace

void unshare_mounts(bool with_user_namespace) {
  const uid_t user = ::geteuid();
  const gid_t group = ::getegid();
  require(::unshare(CLONE_NEWNS | (with_user_namespace ? CLONE_NEWUSER : 0)) == 0, "make", "a namespace");
  if (with_user_namespace) {
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", user));
    write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
  }
  // Not MS_PRIVATE: clusters mount home folders and software on first use, and those must still arrive.
  require(::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0, "separate the mounts below", "/");
}

void stop_receiving_mounts() {
  require(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0, "separate the mounts below",
          "/");
}

void mount_empty_folder(const fs::path& folder) {
  require(::mount("tmpfs", folder.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") == 0 &&
              ::mount(nullptr, folder.c_str(), nullptr, MS_UNBINDABLE, nullptr) == 0,
          "mount a tmpfs on", folder);
}

void bind_mount(int source, const fs::path& target) {
  const std::string name = fmt::format("/proc/self/fd/{}", source);
  require(::mount(name.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0, "mount", target);
}

// One at a time, because mount_setattr, which takes a whole tree, came with Linux 5.12.
void make_mounts_read_only(const fs::path& top) {
  for (const fs::path& point : mount_points_within(top)) {
    const FileDescriptor opened(::open(point.c_str(), O_PATH | O_CLOEXEC));  // O_PATH starts no automount.
    if (!opened && (errno == ENOENT || errno == EACCES)) continue;  // The program cannot reach it either.
    struct statvfs status {};
    require(opened && ::fstatvfs(opened.get(), &status) == 0, "inspect", point);
    if ((status.f_flag & ST_RDONLY) != 0) continue;
    const unsigned long flags = MS_REMOUNT | MS_BIND | MS_RDONLY | locked_flags(status);
    require(::mount(nullptr, point.c_str(), nullptr, flags, nullptr) == 0, "forbid writing to", point);
  }
}

// Not pivot_root, which fails on nodes that run from an initramfs. To leave a chroot takes a capability or a
// descriptor of a folder outside, and a confined program has neither.
void change_root(const fs::path& folder) {
  require(::chroot(folder.c_str()) == 0 && ::chdir("/") == 0, "change the root to", folder);
}

}  // namespace warpgrade::sandbox
