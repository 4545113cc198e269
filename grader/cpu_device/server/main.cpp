// The CPU device process: serves one program's CUDA calls and the judge's messages, one at a time.
#include <malloc.h>

#include <cstdio>

#include "cpu_device/client/control.hpp"
#include "cpu_device/server/server.hpp"
#include "cpu_device/server/status.hpp"

namespace warpgrade::cpu_device {
namespace {

bool answer_judge(Server& server) {
  control::Message message;
  if (!control::receive(control::channel_descriptor, message)) return false;
  if (message.kind == control::Message::finish_case)
    return control::send(control::channel_descriptor, server.finish_case());
  if (message.kind == control::Message::take_activity)
    return control::send(control::channel_descriptor, server.take_activity());
  server.begin_case(message.options);
  return control::send(control::channel_descriptor, CaseRecord{});
}

void serve() {
  DeviceOptions options;
  if (!control::receive(control::channel_descriptor, options)) return;
  Server server(options);
  FileDescriptor program(device_channel_descriptor);
  for (;;) {
    std::array<pollfd, 2> channels{{{control::channel_descriptor, POLLIN}, {program.get(), POLLIN}}};
    if (wait_for_any(channels) < 0) continue;
    if (channels[0].revents != 0) {
      // Nothing is left to save, and the judge is waiting.
      if (!answer_judge(server)) _exit(0);
      continue;
    }
    if (!server.serve_call(program.get(), control::channel_descriptor)) program.reset();
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device

int main() {
  // Each launch builds and drops its shadow memory. Keeping the heap saves the page faults of the next.
  constexpr int kept_heap_bytes = 64 << 20;
  constexpr int heap_step_bytes = 4 << 20;
  mallopt(M_TRIM_THRESHOLD, kept_heap_bytes);
  mallopt(M_TOP_PAD, heap_step_bytes);
  try {
    warpgrade::cpu_device::serve();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  return 0;
}
