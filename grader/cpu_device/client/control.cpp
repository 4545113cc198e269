#include "cpu_device/client/control.hpp"

#include <sys/socket.h>

#include <cerrno>

namespace warpgrade::cpu_device::control {
namespace {

// Far above any real record, and all that a broken device can make the judge allocate for one.
constexpr std::uint64_t largest_message = std::uint64_t{1} << 30;

template <class Byte, class Call>
bool transfer_all(Byte* data, std::size_t size, Call call) {
  while (size > 0) {
    const ssize_t done = call(data, size);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    data += done;
    size -= done;
  }
  return true;
}

}  // namespace

bool send_bytes(int channel, const Bytes& bytes) {
  const auto call = [&](const void* data, std::size_t size) {
    return ::send(channel, data, size, MSG_NOSIGNAL);
  };
  const std::uint64_t size = bytes.size();
  return transfer_all(reinterpret_cast<const char*>(&size), sizeof size, call) &&
         transfer_all(bytes.data(), size, call);
}

bool receive_bytes(int channel, Bytes& bytes) {
  const auto call = [&](void* data, std::size_t size) { return ::recv(channel, data, size, 0); };
  std::uint64_t size = 0;
  if (!transfer_all(reinterpret_cast<char*>(&size), sizeof size, call) || size > largest_message)
    return false;
  bytes.resize(size);
  return transfer_all(bytes.data(), size, call);
}

}  // namespace warpgrade::cpu_device::control
