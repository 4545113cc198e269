#pragma once

#include <filesystem>

namespace warpgrade::sandbox {

// A fresh private folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  explicit Scratch(std::filesystem::path existing) : path_(std::move(existing)) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace warpgrade::sandbox
