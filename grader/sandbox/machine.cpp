#include "sandbox/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "common/files.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

// A limit on any control group above ours binds us too.
std::uint64_t within_control_groups(std::uint64_t bytes) {
  std::istringstream groups(read_file("/proc/self/cgroup").value_or(""));
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const fs::path mount = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (fs::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      const auto text = read_file(mount / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (const std::uint64_t limit = number_after(text.value_or(""), ""); limit > 0) {
        bytes = std::min(bytes, limit);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

}  // namespace

std::uint64_t usable_memory() {
  static const std::uint64_t total =
      within_control_groups(static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)));
  // The judge can keep no more than this: Thrust takes 600 MB to compile, and Gradescope has 768.
  const std::uint64_t kept_for_the_judge = total / 10;
  return total - kept_for_the_judge;
}

std::uint64_t number_after(std::string_view text, std::string_view label) {
  const std::size_t found = text.find(label);
  if (found == std::string_view::npos) return 0;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t", found + label.size())));
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

const std::vector<fs::path>& system_paths() {
  // Not all of /usr: containers often keep their work in /usr/src or /usr/local.
  static const std::vector<fs::path> paths = {"/bin",
                                              "/lib",
                                              "/lib64",
                                              "/usr/bin",
                                              "/usr/include",
                                              "/usr/lib",
                                              "/usr/lib64",
                                              "/usr/libexec",
                                              "/usr/local/include",
                                              "/usr/share/zoneinfo",
                                              "/etc/alternatives",
                                              "/etc/ld.so.cache",
                                              "/etc/localtime",
                                              "/dev/zero",
                                              "/dev/random",
                                              "/dev/urandom",
                                              "/proc/cpuinfo",
                                              "/proc/meminfo",
                                              "/proc/sys/vm",
                                              "/sys/devices/system/cpu",
                                              "/sys/fs/cgroup"};
  return paths;
}

bool is_system_path(const fs::path& path) {
  return std::ranges::any_of(system_paths(), [&](const fs::path& folder) { return is_within(path, folder); });
}

bool is_open_to_others(const fs::path& path) {
  std::error_code ignored;
  const auto allows = [&](const fs::path& step, fs::perms wanted) {
    return (fs::status(step, ignored).permissions() & wanted) != fs::perms::none;
  };
  const fs::path real = fs::weakly_canonical(path, ignored);
  for (fs::path folder = real.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (!allows(folder, fs::perms::others_exec)) return false;
  }
  return allows(real, fs::perms::others_all);
}

std::vector<fs::path> program_folders() {
  const char* search_path = ::secure_getenv("PATH");
  std::istringstream entries(std::string(search_path != nullptr ? search_path : "") + ":/usr/bin:/bin");
  std::vector<fs::path> folders;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (entry.starts_with('/')) folders.emplace_back(entry);
  }
  return folders;
}

fs::path find_program(const fs::path& name) {
  const auto runnable = [](const fs::path& file) {
    return ::access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file);
  };
  if (name.has_parent_path()) return runnable(name) ? fs::absolute(name) : fs::path();
  for (const fs::path& folder : program_folders()) {
    if (runnable(folder / name)) return folder / name;
  }
  return {};
}

}  // namespace warpgrade::sandbox
