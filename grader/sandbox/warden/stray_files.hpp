#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace warpgrade::sandbox {

// With neither Landlock nor a private view, a separate user can still write to the folders that are open to
// everybody. What it leaves there is counted, and removed before a later run could learn of a hidden case
// from it.
class StrayFiles {
 public:
  // Does nothing without a `user`.
  StrayFiles(std::optional<uid_t> user, std::filesystem::path scratch);
  StrayFiles(const StrayFiles&) = delete;
  StrayFiles& operator=(const StrayFiles&) = delete;
  ~StrayFiles();

  std::vector<std::filesystem::path> list() const;

 private:
  std::optional<uid_t> user_;
  std::filesystem::path scratch_;
};

}  // namespace warpgrade::sandbox
