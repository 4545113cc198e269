#pragma once

#include "cpu_device/client/device.hpp"
#include "judge/execution/call_result.hpp"
#include "judge/execution/program.hpp"
#include "judge/session/session.hpp"

namespace warpgrade::judge {

// Calls a program's function on the CPU device. Calls share their processes, until a fault costs them.
class CpuRunner {
 public:
  CpuRunner(const Session& session, const Task& task, const toolchain::Build& build,
            const cpu_device::Target& target)
      : session_(session), task_(task), build_(build), target_(target) {}

  // `leniency` scales the time that host code may take.
  CallResult call(const Inputs& inputs, const cpu_device::CaseOptions& options, double leniency = 1);

 private:
  void start(std::size_t arena_bytes, const cpu_device::CaseOptions& options);
  StepResult take_steps(const Inputs& inputs, const cpu_device::CaseOptions& options, double leniency);

  const Session& session_;
  const Task& task_;
  const toolchain::Build& build_;
  cpu_device::Target target_;
  std::optional<cpu_device::Device> device_;
  std::optional<Program> program_;
  bool reusable_ = false;
};

}  // namespace warpgrade::judge
