// The judge's end of the CPU device: starts its process, begins and finishes cases, and validates what comes
// back. The records in case.hpp and profile.hpp are what the device, the model and the judge share.
// May use: hardware, ir, runtime, common, sandbox.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "common/file_descriptor.hpp"
#include "cpu_device/client/case.hpp"
#include "cpu_device/client/status.hpp"
#include "cpu_device/runtime/hooks.hpp"

namespace warpgrade::sandbox {
class Process;
}

namespace warpgrade::cpu_device {

struct DeviceOptions {
  std::filesystem::path executable;  // warpgrade-device
  std::string source_root;           // Findings name lines of files below it, relative to it.
  Target target;
  unsigned threads = 1;
  std::optional<std::uint8_t> fresh_byte;  // In place of poison. No uninitialised read is then found.
  std::map<std::string, int> registers_per_thread;  // From ptxas, by mangled kernel name.
  std::vector<std::string> staff_files;             // A race between two of their lines is advice.
};

// A confined CPU device process that serves one program. Every failure of its own is a GraderError.
class Device {
 public:
  explicit Device(const DeviceOptions& options);
  ~Device();

  // The program must inherit this as descriptor `device_channel_descriptor`.
  FileDescriptor take_program_channel();

  void begin_case(const CaseOptions& options);
  // Runs what is still queued. Works after the program has died, too.
  CaseRecord finish_case();

  // Since the last time that it was taken.
  HostActivity take_activity();

  const DeviceStatus& status() const;
  const sandbox::Process& process() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpgrade::cpu_device
