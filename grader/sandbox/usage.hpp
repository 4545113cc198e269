#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace warpgrade::sandbox {

// The entries of a folder in /proc that are numbers: processes, or descriptors.
std::vector<int> numbered_entries(const std::filesystem::path& folder);

struct Usage {
  std::uint64_t memory_bytes = 0;
  std::uint64_t threads = 0;
  double cpu_seconds = 0;
};

std::vector<pid_t> members_of_group(pid_t group);
// Touched memory counts, and reserved addresses do not: CUDA reserves far more than any machine has.
Usage usage_of(const std::vector<pid_t>& processes);
// For how long these threads have waited for a core, in all. Zero where the kernel does not say.
double seconds_kept_waiting(const std::vector<pid_t>& threads);
// Whether no thread of theirs could run, and some thread waits of its own accord.
bool is_asleep(const std::vector<pid_t>& processes);
// The size of open files that have no name. They take memory or disk, and show in neither of the others.
std::uint64_t nameless_file_bytes(const std::vector<pid_t>& processes);
// Also takes a file. A folder that is too deep or too full to be measured counts as larger than any limit.
std::uint64_t folder_bytes(const std::filesystem::path& folder);

}  // namespace warpgrade::sandbox
