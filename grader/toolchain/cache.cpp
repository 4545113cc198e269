#include "toolchain/cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <fstream>
#include <random>
#include <set>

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

constexpr const char* checksum_file = "checksum";

// Against damage, not against an attacker, who can't reach the folder.
std::string checksum_of(std::string_view bytes) {
  return fmt::format("{:016x}\n", std::hash<std::string_view>{}(bytes));
}

std::string checksum_of_folder(const fs::path& folder) {
  std::error_code vanished;
  const std::set<fs::path> files{fs::directory_iterator(folder, vanished), {}};
  std::string parts;
  std::string piece(1 << 18, '\0');
  for (const fs::path& file : files) {
    if (file.filename() == checksum_file) continue;
    parts += file.filename();
    std::ifstream input(file, std::ios::binary);
    while (input.read(piece.data(), std::ssize(piece)).gcount() > 0)
      parts += checksum_of(std::string_view(piece).substr(0, input.gcount()));
  }
  return checksum_of(parts);
}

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
  if (read_file(folder_ / key / checksum_file) != checksum_of_folder(folder_ / key)) {
    remove(key);
    return std::nullopt;
  }
  mark_used(folder_ / key);
  return folder_ / key;
}

fs::path Cache::store(const std::string& key, const Files& files) const {
  return store(key, [&](const fs::path& fresh) {
    for (const auto& [name, bytes] : files) {
      write_file(fresh / name, bytes);
      ::chmod((fresh / name).c_str(), 0755);
    }
  });
}

fs::path Cache::store(const std::string& key, const std::function<void(const fs::path&)>& fill) const {
  const fs::path fresh = unique_name(folder_ / key);
  fs::create_directory(fresh);
  try {
    fill(fresh);
    write_file(fresh / checksum_file, checksum_of_folder(fresh));
  } catch (...) {
    remove(fresh.filename());
    throw;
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

// Renamed first, so that nobody finds half an entry.
void Cache::remove(const std::string& key) const {
  std::error_code vanished;
  const fs::path doomed = unique_name(folder_ / "removed");
  fs::rename(folder_ / key, doomed, vanished);
  fs::remove_all(doomed, vanished);
}

// Where the file system has no locks, the work is merely done twice.
FileDescriptor Cache::lock(const std::string& key) const {
  FileDescriptor file(::open((folder_ / ("lock-" + key)).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  TEMP_FAILURE_RETRY(::flock(file.get(), LOCK_EX));
  return file;
}

std::optional<std::string> Cache::recall(const std::string& key) const {
  const std::string stored = reuse_ ? read_file(folder_ / key).value_or("") : "";
  std::string text = stored.substr(stored.find('\n') + 1);
  if (!stored.starts_with(checksum_of(text))) return std::nullopt;
  mark_used(folder_ / key);
  return text;
}

void Cache::remember(const std::string& key, const std::string& text) const {
  write_atomically(folder_ / key, checksum_of(text) + text);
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
    if (bytes > most_bytes_ && used <= fs::file_time_type::clock::now() - longest_use)
      remove(entry.filename());
  }
}

}  // namespace warpgrade::toolchain
