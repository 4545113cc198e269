#pragma once

#include "cpu_device/model/estimate.hpp"
#include "judge/context/progress.hpp"
#include "judge/execution/cpu_checker.hpp"

namespace warpgrade::judge {

// What the CPU device found at the timed size.
struct TimedRun {
  enum class End {
    right,
    faulty,       // `findings` hold an error.
    unsupported,  // By the CPU device.
    too_slow,     // It was not run to its end, so `call` is the least that it takes.
    sampled,      // Only some blocks ran, and nothing was checked.
  };

  End end = End::right;
  model::Call call;
  std::vector<Finding> findings;
  std::optional<Mismatch> mismatch;
  Scalars scalars;
  std::vector<std::pair<Scalars, std::vector<cpu_device::LaunchProfile>>> right_calls;  // For the rules.
};

// Runs a program at one timed size, on a CPU device with the modelled GPU's multiprocessors.
class TimedRunner {
 public:
  TimedRunner(const GradingContext& context, const Oracle& oracle, const Timed& timed,
              const toolchain::Build& build, CpuChecker& checker, const Progress& progress);

  // Executes and checks every block, unless the kernels prove to take over `cutoff_ms`.
  TimedRun run_in_full(std::optional<double> cutoff_ms);
  TimedRun run_sample();

 private:
  using Call = std::function<TimedRun(const Inputs&)>;

  Inputs inputs_of_call(int number) const;
  CpuCall setup(const Inputs& inputs) const;
  model::Call modelled(CallResult call) const;
  std::optional<TimedRun> sample_if_too_slow(const Inputs& inputs, double cutoff_ms);
  TimedRun call_in_full(const Inputs& inputs, std::optional<double> cutoff_ms);
  TimedRun warmed_up(const Inputs& first_inputs, const Call& call);

  const GradingContext& context_;
  const Oracle& oracle_;
  const Task& task_;
  const Timed& timed_;
  const toolchain::Build& build_;
  CpuChecker& checker_;
  const Progress& progress_;
  const model::Gpu gpu_;
  const toolchain::Kernels kernels_;
  const std::uint64_t seed_;
};

}  // namespace warpgrade::judge
