#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "sandbox/process.hpp"

namespace warpgrade::sandbox {

// The confined program and all that it starts. Orphans become our children, and destruction ends them all.
class ProcessGroup {
 public:
  // Calls `execute` in a child, and returns once that has replaced the child with a program, or returned.
  explicit ProcessGroup(const std::function<void()>& execute);
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  pid_t leader() const { return leader_; }
  // Empty while it runs. The leader is left unreaped, so that its ID names the group until the group is gone.
  std::optional<Outcome> leader_outcome() const;

 private:
  pid_t leader_ = 0;
};

}  // namespace warpgrade::sandbox
