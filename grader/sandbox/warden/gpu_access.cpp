#include "sandbox/warden/gpu_access.hpp"

#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "common/files.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

// Where the loader may find the driver: containers mount it outside the system's folders.
std::vector<fs::path> driver_folders() {
  const char* search_path = ::secure_getenv("LD_LIBRARY_PATH");
  std::string candidates = search_path != nullptr ? search_path : "";
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator("/etc/ld.so.conf.d", missing)) {
    candidates += '\n' + read_file(entry).value_or("");
  }
  std::ranges::replace(candidates, ':', '\n');
  std::vector<fs::path> folders;
  std::istringstream lines(candidates);
  for (std::string folder; std::getline(lines, folder);) {
    const fs::path driver = fs::canonical(fs::path(folder) / "libcuda.so.1", missing);
    if (!missing && folder.starts_with('/')) folders.insert(folders.end(), {folder, driver.parent_path()});
  }
  return folders;
}

}  // namespace

GpuAccess gpu_access() {
  FileAccess files{.readable = driver_folders(), .writable = {"/proc/self/task"}};  // It names its threads.
  files.add({.readable = {"/sys", "/proc/driver", "/proc/devices", "/proc/modules", "/proc/sys/kernel"}});
  std::vector<gid_t> groups;
  for (const auto& entry : fs::directory_iterator("/dev")) {
    const std::string name = entry.path().filename();
    struct stat device {};
    if ((!name.starts_with("nvidia") && name != "dxg") || ::stat(entry.path().c_str(), &device) != 0)
      continue;
    (S_ISDIR(device.st_mode) ? files.readable : files.writable).push_back(entry);
    if (device.st_gid != 0) groups.push_back(device.st_gid);
  }
  return {files, groups};
}

void prepare_gpu_devices() {
  if (!fs::exists("/proc/driver/nvidia") || fs::exists("/dev/nvidia-uvm")) return;
  const pid_t helper = ::fork();
  if (helper == 0) {
    if (void* driver = ::dlopen("libcuda.so.1", RTLD_NOW)) {
      reinterpret_cast<int (*)(unsigned)>(::dlsym(driver, "cuInit"))(0);
    }
    ::_exit(0);
  }
  if (helper > 0) ::waitpid(helper, nullptr, 0);
}

}  // namespace warpgrade::sandbox
