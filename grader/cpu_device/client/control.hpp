#pragma once

#include "cpu_device/client/encoding.hpp"

// The socket between the judge and the device process. The judge sends DeviceOptions once, and then Messages.
// The device answers each with a CaseRecord or a HostActivity.
namespace warpgrade::cpu_device::control {

inline constexpr int channel_descriptor = 201;
inline constexpr int status_descriptor = 202;

// These are false when the other end has gone, or announces more than a message may hold.
bool send_bytes(int channel, const Bytes& bytes);
bool receive_bytes(int channel, Bytes& bytes);

template <class T>
bool send(int channel, const T& value) {
  return send_bytes(channel, encode(value));
}

template <class T>
bool receive(int channel, T& value) {
  Bytes bytes;
  if (!receive_bytes(channel, bytes)) return false;
  value = decode<T>(bytes);
  return true;
}

}  // namespace warpgrade::cpu_device::control
