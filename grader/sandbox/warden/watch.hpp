#pragma once

#include "sandbox/warden/order.hpp"
#include "sandbox/warden/stray_files.hpp"

namespace warpgrade::sandbox {

// Holds a process group to its limits by looking at it often. Resource limits cannot do that: they count
// reserved addresses, apply to one process or one file, and give no clear verdict.
class Watch {
 public:
  Watch(const Order& order, const StrayFiles& strays);

  std::optional<Outcome> broken_limit(pid_t group);
  // Tells the kernel's out-of-memory killer from other signals. It is a GraderError if that struck a
  // program that was far from its limit.
  Outcome explain(const Outcome& end) const;

 private:
  bool disk_is_overused();

  const Order& order_;
  const StrayFiles& strays_;
  std::uint64_t earlier_kills_;
  std::uint64_t newest_at_search_;
  std::vector<pid_t> processes_;
  std::uint64_t most_memory_bytes_ = 0;
  unsigned looks_ = 0;
  unsigned searches_ = 0;
};

}  // namespace warpgrade::sandbox
