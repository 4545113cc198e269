#include "sandbox/warden/watch.hpp"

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

}  // namespace

Watch::Watch(const Order& order, const StrayFiles& strays)
    : order_(order), strays_(strays), earlier_kills_(kills_for_memory()) {}

std::optional<Outcome> Watch::broken_limit(pid_t group) {
  using End = Outcome::End;
  const Limits& limits = order_.limits;
  const std::vector<pid_t> processes = members_of_group(group);
  if (processes.size() > limits.processes) return Outcome{End::too_many_processes, 0, limits.processes};
  const Usage usage = usage_of(processes);
  if (usage.threads > limits.threads) return Outcome{End::too_many_processes, 0, limits.threads};
  const std::uint64_t memory_bytes = std::max(usage.memory_bytes, nameless_file_bytes(processes));
  most_memory_bytes_ = std::max(most_memory_bytes_, memory_bytes);
  if (memory_bytes > limits.memory_bytes) return Outcome{End::out_of_memory, 0, limits.memory_bytes};
  if (limits.cpu_seconds > 0 && usage.cpu_seconds >= limits.cpu_seconds) {
    return Outcome{End::out_of_time, 0, limits.cpu_seconds};
  }
  if (disk_is_overused()) return Outcome{End::too_much_disk, 0, limits.file_bytes};
  return std::nullopt;
}

bool Watch::disk_is_overused() {
  constexpr unsigned looks_per_search = 25;  // /tmp may be large.
  auto paths = ++looks_ % looks_per_search == 0 ? strays_.list() : std::vector<std::filesystem::path>();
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
