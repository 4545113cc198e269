// The device process: validates the program's CUDA calls, which it never trusts, keeps its memory, modules,
// streams and events, and runs queued work as late as CUDA allows.
// May use: client, decode, engine, ir, races, runtime, common.
#pragma once

#include "cpu_device/server/context.hpp"

namespace warpgrade::cpu_device {

// Answers one program's CUDA calls, and collects a record of each case for the judge.
class Server {
 public:
  explicit Server(const DeviceOptions& options) : context_(options) {}

  // Reads one call from the program's socket and answers it. False when the program has gone or has broken
  // the protocol. A wait for the rest of a call ends when `interrupt` becomes readable.
  bool serve_call(int program, int interrupt);

  void begin_case(const CaseOptions& options);
  CaseRecord finish_case();
  HostActivity take_activity();

 private:
  Context context_;
};

}  // namespace warpgrade::cpu_device
