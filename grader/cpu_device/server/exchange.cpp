#include "cpu_device/server/exchange.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {

Exchange::Exchange(int program, int interrupt) : program_(program), interrupt_(interrupt) {
  receive(std::as_writable_bytes(std::span(&header_, 1)));
  bytes_exchanged = header_.payload_bytes;
}

std::string Exchange::function() const {
  return {header_.function.data(), strnlen(header_.function.data(), header_.function.size())};
}

std::vector<std::uint64_t> Exchange::stack() const {
  return {header_.stack.begin(), std::ranges::find(header_.stack, 0)};
}

void Exchange::read(std::span<std::byte> data) {
  if (data.size() > header_.payload_bytes) throw ProtocolBroken{};
  if (set_aside_.empty()) {
    receive(data);
  } else {
    std::ranges::copy(std::span(set_aside_).last(unread_bytes()).first(data.size()), data.begin());
  }
  header_.payload_bytes -= data.size();
}

std::string Exchange::read_text(std::uint64_t most_bytes) {
  if (unread_bytes() > most_bytes) throw ProtocolBroken{};
  std::string text(unread_bytes(), '\0');
  read(std::as_writable_bytes(std::span(text)));
  return text;
}

void Exchange::reply(protocol::Status status, std::string_view output) {
  // A refused call leaves its payload in the socket.
  while (unread_bytes() > 0) {
    std::array<std::byte, 1 << 16> ignored;
    read(std::span(ignored).first(std::min<std::uint64_t>(unread_bytes(), ignored.size())));
  }
  const bool succeeded = status == protocol::Status::success;
  if (!succeeded) payload = {};
  const protocol::ReplyHeader header{status, protocol::Upcall::none, output.size(), values, payload.size()};
  send(std::as_bytes(std::span(&header, 1)), succeeded ? file : -1);
  send(std::as_bytes(std::span(output)));
  send(payload);
  bytes_exchanged += output.size() + payload.size();
}

void Exchange::send_upcall(protocol::Upcall upcall, const protocol::Values& arguments,
                           std::span<const std::byte> bytes, std::string_view output) {
  constexpr std::uint64_t largest_allocation = std::uint64_t{1} << 32;
  if (unread_bytes() > largest_allocation) throw ProtocolBroken{};
  if (set_aside_.empty()) {
    set_aside_.resize(unread_bytes());
    receive(set_aside_);
  }
  const protocol::ReplyHeader header{protocol::Status::success, upcall, output.size(), arguments,
                                     bytes.size()};
  send(std::as_bytes(std::span(&header, 1)));
  send(std::as_bytes(std::span(output)));
  send(bytes);
  bytes_exchanged += output.size() + bytes.size();
}

// After a transfer that failed or moved nothing.
void Exchange::wait_until(short ready) const {
  if (errno != EAGAIN && errno != EINTR) throw ProgramGone{};
  std::array<pollfd, 2> channels{{{program_, ready}, {interrupt_, POLLIN}}};
  if (wait_for_any(channels) > 0 && channels[0].revents == 0) throw ProgramGone{};
}

void Exchange::receive(std::span<std::byte> data) const {
  while (!data.empty()) {
    const ssize_t received = recv(program_, data.data(), data.size(), MSG_DONTWAIT);
    if (received == 0) throw ProgramGone{};
    if (received < 0) wait_until(POLLIN);
    data = data.subspan(std::max<ssize_t>(received, 0));
  }
}

void Exchange::send(std::span<const std::byte> data, int passed_file) const {
  while (!data.empty()) {
    iovec rest{const_cast<std::byte*>(data.data()), data.size()};
    msghdr message{.msg_iov = &rest, .msg_iovlen = 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    if (passed_file >= 0) {
      message.msg_control = control.data();
      message.msg_controllen = control.size();
      cmsghdr* header = CMSG_FIRSTHDR(&message);
      *header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
      std::memcpy(CMSG_DATA(header), &passed_file, sizeof(int));
    }
    const ssize_t sent = sendmsg(program_, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0) {
      wait_until(POLLOUT);
    } else {
      data = data.subspan(sent);
      passed_file = -1;
    }
  }
}

}  // namespace warpgrade::cpu_device
