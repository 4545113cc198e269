#pragma once

#include <memory>

#include "cpu_device/client/device.hpp"

namespace warpgrade::cpu_device {

// The CUDA context of one program: its memory, modules, streams and events, and the calls on them.
class Context {
 public:
  explicit Context(const DeviceOptions& options);
  ~Context();

  // Reads one call from the program's socket and answers it. False when the program has gone or has broken
  // the protocol. A wait for the rest of a call ends when `interrupt` becomes readable.
  bool serve_call(int program, int interrupt);

  void begin_case(const CaseOptions& options);
  CaseRecord finish_case();
  HostActivity take_activity();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpgrade::cpu_device
