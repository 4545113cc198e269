#include "sandbox/warden/file_view.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>
#include <set>

#include "common/file_descriptor.hpp"
#include "common/files.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/warden/mounts.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

// The folders and symbolic links that lead to the allowed paths, and a mount point for each.
class Skeleton {
 public:
  // Follows `path` as the kernel does, and notes each step. Returns where it ends, or an empty path.
  fs::path trace(const fs::path& path, int links_followed = 0) {
    constexpr int most_links = 40;  // The kernel's own limit.
    fs::path reached = "/";
    for (const fs::path& name : fs::absolute(path).relative_path()) {
      if (name.empty() || name == ".") continue;
      const fs::path next = name == ".." ? reached.parent_path() : reached / name;
      std::error_code unreachable;
      const fs::file_status status = fs::symlink_status(next, unreachable);
      if (unreachable || links_followed > most_links) return {};
      if (fs::is_symlink(status)) {
        reached = trace(reached / add_link(next, fs::read_symlink(next)), links_followed + 1);
        if (reached.empty()) return {};
      } else {
        (fs::is_directory(status) ? folders_ : files_).insert(next);
        reached = next;
      }
    }
    return reached;
  }

  const fs::path& add_link(const fs::path& name, const fs::path& target) { return links_[name] = target; }

  void create_in(const fs::path& root) const {
    for (const fs::path& folder : folders_) fs::create_directory(root / folder.relative_path());
    for (const auto& [name, target] : links_) fs::create_symlink(target, root / name.relative_path());
    for (const fs::path& file : files_) write_file(root / file.relative_path(), "");
  }

 private:
  std::set<fs::path> folders_;  // Sorted, so that parents come first.
  std::set<fs::path> files_;
  std::map<fs::path, fs::path> links_;
};

// Programs also spell paths through links that no rule names, such as /dev/stdout, or /home for /gpfs/home.
void add_common_links(Skeleton& skeleton) {
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator("/", unlisted)) {
    if (entry.is_symlink(unlisted)) skeleton.add_link(entry.path(), fs::read_symlink(entry.path()));
  }
  // Without these, a shell would pass over the chosen compiler and silently take the system's.
  for (const fs::path& folder : program_folders()) skeleton.trace(folder);
  skeleton.trace("/dev");
  skeleton.add_link("/dev/fd", "/proc/self/fd");
  skeleton.add_link("/dev/stdin", "/proc/self/fd/0");
  skeleton.add_link("/dev/stdout", "/proc/self/fd/1");
  skeleton.add_link("/dev/stderr", "/proc/self/fd/2");
}

using MountSources = std::map<fs::path, FileDescriptor>;

// By their canonical paths, and without those that lie within another.
MountSources open_sources(const std::vector<fs::path>& paths, Skeleton& skeleton) {
  std::set<fs::path> targets;
  for (const fs::path& path : paths) targets.insert(skeleton.trace(path));
  MountSources sources;
  for (const fs::path& target : targets) {
    if (target.empty() || (!sources.empty() && is_within(target, sources.rbegin()->first))) continue;
    // O_DIRECTORY makes an automounter mount the folder.
    FileDescriptor source(
        ::open(target.c_str(), O_PATH | O_CLOEXEC | (fs::is_directory(target) ? O_DIRECTORY : 0)));
    if (!source) throw std::system_error(errno, std::generic_category(), "cannot open " + target.string());
    sources.emplace(target, std::move(source));
  }
  return sources;
}

void mount_in(const fs::path& root, const MountSources& sources) {
  for (const auto& [path, source] : sources) bind_mount(source.get(), root / path.relative_path());
}

}  // namespace

void enter_file_view(const FileAccess& access, const fs::path& scratch, bool separate_user) {
  unshare_mounts(!separate_user);
  Skeleton skeleton;
  add_common_links(skeleton);
  std::vector<fs::path> readable_paths = access.readable;
  readable_paths.emplace_back("/proc");
  const MountSources readable = open_sources(readable_paths, skeleton);
  const MountSources writable = open_sources(access.writable, skeleton);
  stop_receiving_mounts();  // A later one would be writable.

  // The skeleton is complete before anything is mounted in it, so nothing is ever created in a real folder.
  const fs::path& root = scratch;
  mount_empty_folder(root);
  ::umask(022);  // A separate user must get through its folders.
  skeleton.create_in(root);
  mount_in(root, readable);
  make_mounts_read_only(root);
  mount_in(root, writable);
  change_root(root);
}

}  // namespace warpgrade::sandbox
