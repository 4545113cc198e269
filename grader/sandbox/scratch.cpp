#include "sandbox/scratch.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "common/files.hpp"
#include "sandbox/machine.hpp"

namespace warpgrade::sandbox {

Scratch::Scratch() {
  std::error_code unusable;
  std::filesystem::path parent = std::filesystem::temp_directory_path(unusable);
  if (unusable || (::geteuid() == 0 && !is_open_to_others(parent))) parent = "/tmp";
  std::string name = parent / "warpgrade-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("make a scratch folder in " + parent.string());
  path_ = std::filesystem::canonical(name);
}

Scratch::~Scratch() {
  std::error_code failed;
  std::filesystem::remove_all(path_, failed);
  if (!failed) return;
  // A program can leave folders that are unreadable, or nested deeper than a path can name.
  const std::array<const char*, 5> arguments{"sh", "-c", R"(chmod -Rf u+rwx "$0"; rm -rf "$0")",
                                             path_.c_str(), nullptr};
  pid_t shell = 0;
  if (::posix_spawn(&shell, "/bin/sh", nullptr, nullptr, const_cast<char**>(arguments.data()), nullptr) ==
      0) {
    ::waitpid(shell, nullptr, 0);
  }
}

}  // namespace warpgrade::sandbox
