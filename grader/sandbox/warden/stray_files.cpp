#include "sandbox/warden/stray_files.hpp"

#include <sys/stat.h>

#include "sandbox/scratch.hpp"
#include "sandbox/warden/identity.hpp"

namespace warpgrade::sandbox {

// A lower ID might be an account's, whose files are not ours to remove.
StrayFiles::StrayFiles(std::optional<uid_t> user, std::filesystem::path scratch)
    : user_(user >= first_unused_user ? user : std::nullopt), scratch_(std::move(scratch)) {}

StrayFiles::~StrayFiles() {
  for (const auto& stray : list()) const Scratch removed(stray);
}

std::vector<std::filesystem::path> StrayFiles::list() const {
  std::vector<std::filesystem::path> strays;
  if (!user_) return strays;
  for (const char* open_folder : {"/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock"}) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(open_folder, error), end; !error && entry != end;
         entry.increment(error)) {
      struct stat file {};
      if (::lstat(entry->path().c_str(), &file) == 0 && file.st_uid == *user_ && entry->path() != scratch_)
        strays.push_back(entry->path());
    }
  }
  return strays;
}

}  // namespace warpgrade::sandbox
