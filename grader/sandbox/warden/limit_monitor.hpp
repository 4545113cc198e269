#pragma once

#include "sandbox/warden/options.hpp"
#include "sandbox/warden/stray_files.hpp"

namespace warpgrade::sandbox {

// Short enough that a program overshoots its memory limit by little, and long enough to cost little.
inline constexpr std::chrono::milliseconds sampling_interval{50};

// Holds a process group to its limits by sampling its usage. Resource limits cannot do that: they count
// reserved addresses, apply to one process or one file, and give no clear verdict.
class LimitMonitor {
 public:
  LimitMonitor(const WardenOptions& options, const StrayFiles& strays);

  std::optional<Outcome> exceeded_limit(pid_t group);
  // Tells the kernel's out-of-memory killer from other signals. It is a GraderError if that struck a
  // program that was far from its limit.
  Outcome explain(const Outcome& end) const;

 private:
  bool disk_is_overused();

  const WardenOptions& options_;
  const StrayFiles& strays_;
  std::uint64_t earlier_kills_;
  std::uint64_t newest_at_scan_;
  std::vector<pid_t> processes_;
  std::uint64_t most_memory_bytes_ = 0;
  unsigned samples_ = 0;
  unsigned scans_ = 0;
};

}  // namespace warpgrade::sandbox
