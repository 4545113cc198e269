#include "sandbox/usage.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <limits>
#include <memory>
#include <set>
#include <sstream>

#include "common/files.hpp"
#include "sandbox/machine.hpp"

namespace warpgrade::sandbox {
namespace {

std::uint64_t allocated_bytes(const struct stat& file) {
  return static_cast<std::uint64_t>(file.st_blocks) * S_BLKSIZE;
}

// Its own time and that of the children that it has waited for.
std::uint64_t clock_ticks_used(pid_t process) {
  const std::string line = read_file(fmt::format("/proc/{}/stat", process)).value_or("");
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  constexpr int first_time_field = 11;
  std::uint64_t ticks = 0;
  std::string field;
  for (int index = 0; index < first_time_field + 4 && fields >> field; ++index) {
    if (index >= first_time_field) ticks += number_after(field, "");
  }
  return ticks;
}

}  // namespace

std::vector<int> numbered_entries(const std::filesystem::path& folder) {
  std::vector<int> numbers;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) return numbers;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the listing is ours alone.
  while (const dirent* entry = ::readdir(listing.get())) {
    if (std::isdigit(entry->d_name[0]) != 0) numbers.push_back(std::stoi(entry->d_name));
  }
  return numbers;
}

std::vector<pid_t> members_of_group(pid_t group) {
  std::vector<pid_t> members = numbered_entries("/proc");
  std::erase_if(members, [&](pid_t process) { return ::getpgid(process) != group; });
  return members;
}

Usage usage_of(const std::vector<pid_t>& processes) {
  Usage usage;
  std::uint64_t ticks = 0;
  for (const pid_t process : processes) {
    // Any thread shows the memory, but the first may have left before the others.
    const std::vector<int> threads = numbered_entries(fmt::format("/proc/{}/task", process));
    if (threads.empty()) continue;
    std::string status = read_file(fmt::format("/proc/{}/status", process)).value_or("");
    if (status.find("\nVmRSS:") == std::string::npos) {
      status = read_file(fmt::format("/proc/{}/task/{}/status", process, threads.back())).value_or("");
    }
    std::uint64_t kilobytes = 0;
    if (status.find("\nRssAnon:") == std::string::npos)
      kilobytes = number_after(status, "\nVmRSS:");  // gVisor
    for (const char* label : {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:", "\nVmPTE:"}) {
      kilobytes += number_after(status, label);
    }
    usage.memory_bytes += kilobytes << 10U;
    usage.threads += threads.size();
    ticks += clock_ticks_used(process);
  }
  usage.cpu_seconds = static_cast<double>(ticks) / static_cast<double>(::sysconf(_SC_CLK_TCK));
  return usage;
}

std::uint64_t nameless_file_bytes(const std::vector<pid_t>& processes) {
  std::set<std::pair<dev_t, ino_t>> seen;
  std::uint64_t bytes = 0;
  for (const pid_t process : processes) {
    for (const int descriptor : numbered_entries(fmt::format("/proc/{}/fd", process))) {
      struct stat file {};
      if (::stat(fmt::format("/proc/{}/fd/{}", process, descriptor).c_str(), &file) == 0 &&
          file.st_nlink == 0 && seen.emplace(file.st_dev, file.st_ino).second) {
        bytes += allocated_bytes(file);
      }
    }
  }
  return bytes;
}

std::uint64_t folder_bytes(const std::filesystem::path& folder) {
  constexpr int most_levels = 64;
  constexpr int most_entries = 10'000;
  constexpr auto unmeasurable = std::numeric_limits<std::uint64_t>::max();
  struct stat top {};
  if (::lstat(folder.c_str(), &top) != 0) return 0;
  std::uint64_t bytes = allocated_bytes(top);
  if (!S_ISDIR(top.st_mode)) return bytes;
  int entries = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (++entries > most_entries || entry.depth() > most_levels) return unmeasurable;
    struct stat file {};
    if (::lstat(entry->path().c_str(), &file) == 0) bytes += allocated_bytes(file);
  }
  return error == std::errc::permission_denied || error == std::errc::filename_too_long ? unmeasurable
                                                                                        : bytes;
}

}  // namespace warpgrade::sandbox
