#pragma once

#include "cpu_device/client/device.hpp"
#include "judge/context/context.hpp"
#include "judge/execution/call_result.hpp"
#include "judge/execution/program.hpp"

namespace warpgrade::judge {

struct CpuCall {
  cpu_device::CaseOptions options;
  double host_seconds = 0;                  // The limit on host code.
  bool metered = false;                     // Takes the time of the host code, and notes its CUDA calls.
  std::function<void(double)> on_progress;  // Is told now and then how much of the running launch is done.
  bool names_lines = true;  // Finds the lines of host code for the findings, which starts a program.
};

inline std::optional<std::uint8_t> zeros_if(bool wanted) {
  return wanted ? std::optional<std::uint8_t>(0) : std::nullopt;
}

cpu_device::DeviceOptions device_for(const toolchain::Build& build, const cpu_device::Target& target,
                                     unsigned threads, std::optional<std::uint8_t> fresh_byte);

class TimedPart;

// Calls a program's function on the CPU device. Calls share their processes, until a fault costs them.
class CpuRunner {
 public:
  CpuRunner(const GradingContext& context, const Task& task, const toolchain::Build& build,
            const cpu_device::Target& target, std::optional<std::uint8_t> fresh_byte)
      : context_(context), task_(task), build_(build), target_(target), fresh_byte_(fresh_byte) {}

  CallResult call(const Inputs& inputs, const CpuCall& setup);
  // For a core, over all calls so far.
  double seconds_kept_waiting() const;

 private:
  void start(const Inputs& inputs, const cpu_device::CaseOptions& options);
  StepResult take_steps(const Inputs& inputs, const CpuCall& setup, TimedPart& timed_part);

  const GradingContext& context_;
  const Task& task_;
  const toolchain::Build& build_;
  cpu_device::Target target_;
  std::optional<std::uint8_t> fresh_byte_;
  std::optional<cpu_device::Device> device_;
  std::optional<Program> program_;
  bool reusable_ = false;
  double earlier_waits_ = 0;  // Of processes that are gone, in seconds.
};

}  // namespace warpgrade::judge
