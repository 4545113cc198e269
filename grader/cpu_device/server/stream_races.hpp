#pragma once

#include "cpu_device/server/session.hpp"

namespace warpgrade::cpu_device {

// Finds races between the running operation and those in other streams. It costs nothing without them.
class StreamRaceCheck {
 public:
  explicit StreamRaceCheck(Session& session);

  // Where the operation must note its accesses; null when it has no rival.
  Footprint* footprint() const { return trace_ ? &trace_->footprint : nullptr; }
  // After the operation has run.
  void finish();

 private:
  Session& session_;
  std::shared_ptr<Trace> trace_;
};

}  // namespace warpgrade::cpu_device
