#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cpu_device/runtime/protocol.hpp"

namespace warpgrade::cpu_device {

// The program has closed its socket, or the wait for it was interrupted.
struct ProgramGone {};
// The program sent what the stand-in runtime never would.
struct ProtocolBroken {};

// One call on the program's socket, and its reply. Nothing in it can be trusted.
class Exchange {
 public:
  // Reads the call's header.
  Exchange(int program, int interrupt);

  protocol::Call call() const { return header_.call; }
  const protocol::Arguments& arguments() const { return header_.arguments; }
  std::uint64_t argument(std::size_t index) const { return header_.arguments[index]; }
  std::string function() const;
  std::vector<std::uint64_t> stack() const;
  std::uint64_t thread() const { return header_.thread; }
  std::int64_t runtime_nanoseconds() const { return header_.runtime_nanoseconds; }

  std::uint64_t unread_bytes() const { return header_.payload_bytes; }
  void read(std::span<std::byte> data);
  std::string read_text(std::uint64_t most_bytes);

  // What the reply will carry. The payload must outlive the exchange, or lie in `owned_payload`.
  protocol::Values values{};
  std::span<const std::byte> payload;
  std::vector<std::byte> owned_payload;
  int file = -1;

  std::uint64_t bytes_concerned = 0;  // What it allocated, freed or registered.
  std::uint64_t bytes_exchanged = 0;  // Sent either way, or mapped by the program.

  void reply(protocol::Status status, std::string_view output);
  // Comes before the reply. What the program sends next belongs to the upcall.
  void send_upcall(protocol::Upcall upcall, const protocol::Values& arguments,
                   std::span<const std::byte> bytes, std::string_view output);
  Exchange next() const { return {program_, interrupt_}; }

 private:
  void wait_until(short ready) const;
  void receive(std::span<std::byte> data) const;
  void send(std::span<const std::byte> data, int passed_file = -1) const;

  int program_;
  int interrupt_;
  protocol::CallHeader header_{};
  std::vector<std::byte> set_aside_;  // The end of the payload, if an upcall needed the socket first.
};

}  // namespace warpgrade::cpu_device
