#include "sandbox/warden/watch.hpp"

#include <unistd.h>

#include <csignal>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/usage.hpp"

namespace warpgrade::sandbox {
namespace {

std::uint64_t kills_for_memory() {
  return number_after(read_file("/proc/vmstat").value_or(""), "\noom_kill ");
}

std::uint64_t newest_process() {
  const std::string load = read_file("/proc/loadavg").value_or("");
  return number_after(load.substr(load.rfind(' ') + 1), "");
}

}  // namespace

Watch::Watch(const Order& order, const StrayFiles& strays)
    : order_(order),
      strays_(strays),
      earlier_kills_(kills_for_memory()),
      newest_at_search_(newest_process()) {}

std::optional<Outcome> Watch::broken_limit(pid_t group) {
  using End = Outcome::End;
  const Limits& limits = order_.limits;
  // Searching /proc and the disk is the costly part. It waits, unless the machine sees a burst of processes.
  constexpr unsigned looks_per_search = 5;
  const std::uint64_t newest = newest_process();
  const bool search = looks_++ % looks_per_search == 1 || newest - newest_at_search_ > limits.processes;
  if (search) {
    processes_ = members_of_group(group);
    newest_at_search_ = newest;
  }
  std::erase_if(processes_, [&](pid_t process) { return ::getpgid(process) != group; });
  if (processes_.size() > limits.processes) return Outcome{End::too_many_processes, 0, limits.processes};
  const Usage usage = usage_of(processes_.empty() ? std::vector{group} : processes_);
  if (usage.threads > limits.threads) return Outcome{End::too_many_processes, 0, limits.threads};
  const std::uint64_t memory_bytes =
      std::max(usage.memory_bytes, search ? nameless_file_bytes(processes_) : 0);
  most_memory_bytes_ = std::max(most_memory_bytes_, memory_bytes);
  if (memory_bytes > limits.memory_bytes) return Outcome{End::out_of_memory, 0, limits.memory_bytes};
  if (limits.cpu_seconds > 0 && usage.cpu_seconds >= limits.cpu_seconds) {
    return Outcome{End::out_of_time, 0, limits.cpu_seconds};
  }
  if (search && disk_is_overused()) return Outcome{End::too_much_disk, 0, limits.file_bytes};
  return std::nullopt;
}

bool Watch::disk_is_overused() {
  constexpr unsigned searches_per_stray_search = 4;  // /tmp may be large.
  auto paths =
      ++searches_ % searches_per_stray_search == 0 ? strays_.list() : std::vector<std::filesystem::path>();
  paths.push_back(order_.scratch);
  std::uint64_t room = order_.limits.file_bytes;
  for (const auto& path : paths) {
    const std::uint64_t bytes = folder_bytes(path);
    if (bytes > room) return true;
    room -= bytes;
  }
  return false;
}

Outcome Watch::explain(const Outcome& end) const {
  const bool killed = end.end == Outcome::End::signalled && end.code == SIGKILL;
  if (!killed || kills_for_memory() == earlier_kills_) return end;
  if (most_memory_bytes_ < order_.limits.memory_bytes / 2) throw GraderError("the machine ran out of memory");
  return {Outcome::End::out_of_memory, 0, most_memory_bytes_};
}

}  // namespace warpgrade::sandbox
