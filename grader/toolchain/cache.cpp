#include "toolchain/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <random>

#include "common/files.hpp"
#include "sandbox/usage.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::hours longest_use{1};
constexpr std::chrono::minutes time_between_prunings{10};

fs::path unique_name(const fs::path& stem) {
  return fmt::format("{}-{:08x}", stem.string(), std::random_device{}());
}

bool mark_used(const fs::path& entry) { return ::utimensat(AT_FDCWD, entry.c_str(), nullptr, 0) == 0; }

}  // namespace

std::string file_stamp(const fs::path& file) {
  struct stat status {};
  ::stat(file.c_str(), &status);
  return fmt::format("{} {};", status.st_size, status.st_mtim.tv_sec);
}

Cache::Cache(const fs::path& folder, bool reuse, std::uint64_t most_bytes)
    : folder_(fs::absolute(folder) / "builds-1"), reuse_(reuse), most_bytes_(most_bytes) {
  std::error_code reported_below;
  fs::create_directories(folder_.parent_path(), reported_below);
  if (::mkdir(folder_.c_str(), 0700) != 0 && errno != EEXIST) throw_system_error("make " + folder_.string());
}

std::optional<fs::path> Cache::find(const std::string& key) const {
  if (!reuse_ || !fs::exists(folder_ / key)) return std::nullopt;
  mark_used(folder_ / key);
  return folder_ / key;
}

fs::path Cache::store(const std::string& key, const Files& files) const {
  const fs::path fresh = unique_name(folder_ / key);
  fs::create_directory(fresh);
  for (const auto& [name, bytes] : files) {
    write_file(fresh / name, bytes);
    ::chmod((fresh / name).c_str(), 0755);
  }
  std::error_code absent;
  const fs::path marker = folder_ / "pruned";
  const auto last_pruning = fs::last_write_time(marker, absent);
  if (absent || last_pruning < fs::file_time_type::clock::now() - time_between_prunings) {
    write_file(marker, "");
    prune();
  }
  if (::rename(fresh.c_str(), (folder_ / key).c_str()) == 0) return folder_ / key;
  if (!reuse_) return fresh;
  fs::remove_all(fresh);
  return folder_ / key;
}

std::optional<std::string> Cache::recall(const std::string& key) const {
  const auto file = find(key);
  return file ? read_file(*file) : std::nullopt;
}

void Cache::remember(const std::string& key, const std::string& text) const {
  write_atomically(folder_ / key, text);
}

void Cache::prune() const {
  std::error_code vanished;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    newest_first.emplace(entry.last_write_time(vanished), entry.path());
  }
  std::uint64_t bytes = 0;
  for (const auto& [used, entry] : newest_first) {
    bytes += sandbox::folder_bytes(entry);
    if (bytes <= most_bytes_ || used > fs::file_time_type::clock::now() - longest_use) continue;
    // Renamed first, so that nobody finds half an entry.
    const fs::path doomed = unique_name(folder_ / "removed");
    fs::rename(entry, doomed, vanished);
    fs::remove_all(doomed, vanished);
  }
}

}  // namespace warpgrade::toolchain
