// Sends the CPU device well-framed requests with seeded nonsense in them, as a hostile program could.
#include <sys/socket.h>

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "hooks.hpp"
#include "protocol.hpp"

using namespace warpgrade::cpu_device;

__device__ int variable;
__global__ void kernel(int* values) { values[threadIdx.x % 8] = variable; }

bool receive(void* bytes, std::size_t count) {
  return count == 0 ||
         recv(device_channel_descriptor, bytes, count, MSG_WAITALL) == static_cast<ssize_t>(count);
}

int main(int, char** words) {
  int* values = nullptr;
  cudaMalloc(&values, 4096);
  kernel<<<1, 8>>>(values);
  cudaDeviceSynchronize();
  const timeval patience{1, 0};  // The device may be waiting for bytes that a request only claimed.
  setsockopt(device_channel_descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  const auto address = reinterpret_cast<std::uint64_t>(values);
  std::vector<std::uint64_t> edges = {
      0,          0,          0,          1,     1,          1,       1,
      2,          3,          8,          4097,  address,    address, address + 4095,
      1ULL << 32, 1ULL << 47, 1ULL << 63, ~0ULL, ~0ULL - 255};
  const std::string payloads[] = {
      "", "", "variable", "_Z6kernelPi", std::string(8, '\xff'), ".entry {", std::string(4097, 'x')};
  std::mt19937_64 random(std::atoi(words[1]));
  for (int round = 0; round < 2000; ++round) {
    protocol::CallHeader request{};
    request.call =
        static_cast<protocol::Call>(random() % (static_cast<int>(protocol::Call::elapsed_time) + 1));
    request.function.fill('\xff');
    for (auto& argument : request.arguments) argument = edges[random() % edges.size()];
    for (auto& frame : request.stack) frame = random();
    // Most of what ends the conversation at once is kept for last, so that the rest gets deep.
    using Call = protocol::Call;
    const Call call = request.call;
    if (call == Call::load_module) continue;  // The PTX parser has a fuzzer of its own.
    const bool gentle = round < 1900;
    if (gentle && (call == Call::report_signal || call == Call::report_bad_copy || call == Call::reset))
      continue;
    if (gentle && (call == Call::allocate || call == Call::release)) request.arguments[1] = 1 + random() % 3;
    if (gentle && (call == Call::copy || call == Call::check_copy)) request.arguments[6] = 3;
    if (gentle && call >= Call::find_variable && call <= Call::launch) request.arguments[0] = 0;
    const bool is_named =
        call == Call::name_buffer || call == Call::find_variable || call == Call::find_kernel;
    std::string payload = is_named || !gentle ? payloads[random() % std::size(payloads)] : "";
    if (call == Call::launch) payload.assign(reinterpret_cast<char*>(&values), sizeof values);
    request.payload_bytes = payload.size();
    const std::string message = std::string(reinterpret_cast<char*>(&request), sizeof request) + payload;
    send(device_channel_descriptor, message.data(), message.size(), MSG_NOSIGNAL);

    protocol::ReplyHeader reply{};
    if (!receive(&reply, sizeof reply) || reply.payload_bytes > 1 << 24) break;
    std::string rest(reply.output_bytes + reply.payload_bytes, '\0');
    if (!receive(rest.data(), rest.size())) break;
    if (reply.status == protocol::Status::success) edges.push_back(reply.values[0]);
  }
  _Exit(0);
}
