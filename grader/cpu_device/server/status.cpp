#include "cpu_device/server/status.hpp"

#include "common/memory.hpp"
#include "cpu_device/client/control.hpp"

namespace warpgrade::cpu_device {

DeviceStatus& device_status() {
  static const warpgrade::Memory shared(sizeof(DeviceStatus), PROT_READ | PROT_WRITE, MAP_SHARED,
                                        control::status_descriptor);
  return *shared.as<DeviceStatus>();
}

int wait_for_any(std::span<pollfd> channels) {
  ++device_status().turns;
  const int ready = poll(channels.data(), channels.size(), -1);
  ++device_status().turns;
  return ready;
}

}  // namespace warpgrade::cpu_device
