#include "cpu_device/counters/traffic.hpp"

namespace warpgrade::cpu_device {

void observe_traffic(Warp& /*warp*/, const Op& /*op*/, const Request& /*request*/) {}

}  // namespace warpgrade::cpu_device
