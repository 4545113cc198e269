#include "sandbox/usage.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <iterator>
#include <limits>
#include <memory>
#include <set>
#include <sstream>

#include "common/cpu_time.hpp"
#include "common/files.hpp"
#include "sandbox/machine.hpp"

namespace warpgrade::sandbox {
namespace {

std::uint64_t allocated_bytes(const struct stat& file) {
  return static_cast<std::uint64_t>(file.st_blocks) * S_BLKSIZE;
}

// The fields of a stat file from the state on. The name before them may hold anything.
std::vector<std::string> stat_fields(const std::string& file) {
  const std::string line = read_file(file).value_or("");
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  return {std::istream_iterator<std::string>(fields), {}};
}

// Its own time and that of the children that it has waited for.
double cpu_seconds_used(pid_t process) {
  constexpr std::size_t own_times = 11;  // User, then system.
  constexpr std::size_t childrens_times = 13;
  const std::vector<std::string> fields = stat_fields(fmt::format("/proc/{}/stat", process));
  if (fields.size() <= childrens_times + 1) return 0;
  const auto seconds_at = [&](std::size_t at) {
    return static_cast<double>(number_after(fields[at], "") + number_after(fields[at + 1], "")) /
           static_cast<double>(::sysconf(_SC_CLK_TCK));
  };
  // The file counts in hundredths, and the clock in nanoseconds.
  clockid_t clock = 0;
  const double exact =
      ::clock_getcpuclockid(process, &clock) == 0 ? 1e-9 * static_cast<double>(nanoseconds_on(clock)) : 0;
  return (exact > 0 ? exact : seconds_at(own_times)) + seconds_at(childrens_times);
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
    usage.cpu_seconds += cpu_seconds_used(process);
  }
  return usage;
}

double seconds_kept_waiting(const std::vector<pid_t>& threads) {
  std::uint64_t nanoseconds = 0;
  for (const pid_t thread : threads)
    nanoseconds += number_after(read_file(fmt::format("/proc/{}/schedstat", thread)).value_or(""), " ");
  return 1e-9 * static_cast<double>(nanoseconds);
}

bool is_asleep(const std::vector<pid_t>& processes) {
  std::string states;
  for (const pid_t process : processes) {
    for (const int thread : numbered_entries(fmt::format("/proc/{}/task", process))) {
      const std::vector<std::string> fields =
          stat_fields(fmt::format("/proc/{}/task/{}/stat", process, thread));
      if (fields.empty()) continue;
      if (fields[0] == "R") return false;
      states += fields[0];
    }
  }
  return states.find('S') != std::string::npos;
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
  // Far beyond any build or output, and few enough to walk several times a second.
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
