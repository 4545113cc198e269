#pragma once

#include <filesystem>
#include <vector>

namespace warpgrade::sandbox {

// The files and folders that a confined program may use. Landlock enforces it, or else a private view.
// Missing paths are skipped.
struct FileAccess {
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;

  void add(const FileAccess& more) {
    readable.insert(readable.end(), more.readable.begin(), more.readable.end());
    writable.insert(writable.end(), more.writable.begin(), more.writable.end());
  }
};

}  // namespace warpgrade::sandbox
