#include "sandbox/warden/limit_monitor.hpp"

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

LimitMonitor::LimitMonitor(const WardenOptions& options, const StrayFiles& strays)
    : options_(options),
      strays_(strays),
      earlier_kills_(kills_for_memory()),
      newest_at_scan_(newest_process()) {}

std::optional<Outcome> LimitMonitor::exceeded_limit(pid_t group) {
  using End = Outcome::End;
  const Limits& limits = options_.limits;
  // Scanning /proc and the disk is the costly part. It waits, unless the machine sees a burst of processes.
  constexpr unsigned samples_per_scan = 5;
  const std::uint64_t newest = newest_process();
  const bool scan = samples_++ % samples_per_scan == 1 || newest - newest_at_scan_ > limits.processes;
  if (scan) {
    processes_ = members_of_group(group);
    newest_at_scan_ = newest;
  }
  std::erase_if(processes_, [&](pid_t process) { return ::getpgid(process) != group; });
  if (processes_.size() > limits.processes) return Outcome{End::too_many_processes, 0, limits.processes};
  const Usage usage = usage_of(processes_.empty() ? std::vector{group} : processes_);
  if (usage.threads > limits.threads) return Outcome{End::too_many_processes, 0, limits.threads};
  const std::uint64_t memory_bytes = std::max(usage.memory_bytes, scan ? nameless_file_bytes(processes_) : 0);
  most_memory_bytes_ = std::max(most_memory_bytes_, memory_bytes);
  if (memory_bytes > limits.memory_bytes) return Outcome{End::out_of_memory, 0, limits.memory_bytes};
  if (limits.cpu_seconds > 0 && usage.cpu_seconds >= limits.cpu_seconds) {
    return Outcome{End::out_of_time, 0, limits.cpu_seconds};
  }
  if (scan && disk_is_overused()) return Outcome{End::too_much_disk, 0, limits.file_bytes};
  return std::nullopt;
}

bool LimitMonitor::disk_is_overused() {
  constexpr unsigned scans_per_stray_scan = 4;  // /tmp may be large.
  auto paths = ++scans_ % scans_per_stray_scan == 0 ? strays_.list() : std::vector<std::filesystem::path>();
  paths.push_back(options_.scratch);
  std::uint64_t room = options_.limits.file_bytes;
  for (const auto& path : paths) {
    const std::uint64_t bytes = folder_bytes(path);
    if (bytes > room) return true;
    room -= bytes;
  }
  return false;
}

Outcome LimitMonitor::explain(const Outcome& end) const {
  const bool killed = end.end == Outcome::End::signalled && end.code == SIGKILL;
  if (!killed || kills_for_memory() == earlier_kills_) return end;
  // The last sample is up to one interval old, so a program need not have been seen at its limit.
  const std::uint64_t near_the_limit = options_.limits.memory_bytes / 2;
  if (most_memory_bytes_ < near_the_limit) throw GraderError("the machine ran out of memory");
  return {Outcome::End::out_of_memory, 0, most_memory_bytes_};
}

}  // namespace warpgrade::sandbox
