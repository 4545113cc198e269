#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "common/file_descriptor.hpp"

namespace warpgrade::toolchain {

// Size and time, which stand for the content of installed software. Whole seconds, as container images keep.
std::string file_stamp(const std::filesystem::path& file);

// A private folder of entries that appear whole and never change, so that any number of judges can share it.
class Cache {
 public:
  using Files = std::map<std::string, std::string>;

  Cache(const std::filesystem::path& folder, bool reuse, std::uint64_t most_bytes = std::uint64_t{1} << 30);

  // An entry that is no longer as it was stored, as after a power cut, is removed and not found.
  std::optional<std::filesystem::path> find(const std::string& key) const;
  // Returns the entry, which is another judge's if that one came first.
  std::filesystem::path store(const std::string& key, const Files& files) const;
  // The same for files that `fill` writes into the folder that it is given.
  std::filesystem::path store(const std::string& key,
                              const std::function<void(const std::filesystem::path&)>& fill) const;
  void remove(const std::string& key) const;
  // Held while a costly entry is made, so that other judges wait for it in place of making it too.
  FileDescriptor lock(const std::string& key) const;

  // Small facts that a later value replaces.
  std::optional<std::string> recall(const std::string& key) const;
  void remember(const std::string& key, const std::string& text) const;

  // Removes the least recently used entries over the size limit, but none that may still be in use.
  void prune() const;

 private:
  std::filesystem::path folder_;
  bool reuse_;
  std::uint64_t most_bytes_;
};

}  // namespace warpgrade::toolchain
