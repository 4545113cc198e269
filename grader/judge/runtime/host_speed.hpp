#pragma once

namespace warpgrade::judge {

struct HostSpeed {
  double yardstick_ms = 0;  // The processor time of a fixed piece of ordinary host code.
  double tick_ms = 0;  // The step of the processor's clock: next to nothing, but 10 ms in some sandboxes.
};

// That of this machine. The first call measures it, in some hundredths of a second.
const HostSpeed& host_speed();

}  // namespace warpgrade::judge
