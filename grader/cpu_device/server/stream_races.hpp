#pragma once

#include "cpu_device/server/context.hpp"

namespace warpgrade::cpu_device {

// Finds races between the running operation and those in other streams. It costs nothing without them.
class StreamRaceCheck {
 public:
  explicit StreamRaceCheck(Context& context);

  // Where the operation must note its accesses; null when none can run beside it.
  Footprint* footprint() const { return finished_ ? &finished_->footprint : nullptr; }
  // After the operation has run.
  void finish();

 private:
  Context& context_;
  std::shared_ptr<FinishedOperation> finished_;
};

}  // namespace warpgrade::cpu_device
