#pragma once

#include <cstdint>
#include <vector>

#include "cpu_device/client/device.hpp"

// What the judge and the device process send each other, as MessagePack.
namespace warpgrade::cpu_device::control {

using Bytes = std::vector<std::uint8_t>;

struct Message {
  enum Kind : std::uint8_t { begin_case, finish_case, take_activity };
  Kind kind = begin_case;
  CaseOptions options;
};

// For DeviceOptions, Message, CaseRecord and HostActivity.
template <class T>
Bytes encode(const T& value);

// Safe on any bytes. Throws a GraderError unless they have the type's shape, with each number in its member's
// range. Whether the numbers make sense is for validation.hpp.
template <class T>
T decode(const Bytes& bytes);

}  // namespace warpgrade::cpu_device::control
