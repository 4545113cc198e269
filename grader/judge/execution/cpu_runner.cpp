#include "judge/execution/cpu_runner.hpp"

#include <algorithm>

#include "judge/context/installation.hpp"
#include "judge/execution/assessment.hpp"
#include "judge/execution/timed_part.hpp"

namespace warpgrade::judge {
namespace {

// An error check that ends the program after a fault is a consequence, and must not outrank its cause.
void explain_failure(const StepResult& last, std::vector<Finding>& findings) {
  const auto timeout = std::ranges::find(findings, FindingKind::timeout, &Finding::kind);
  const auto is_ending = [](const Finding& it) {
    return it.kind == FindingKind::crash || it.kind == FindingKind::early_exit;
  };
  findings.erase(std::remove_if(timeout, findings.end(), is_ending), findings.end());
  // The program never came to its cudaFree calls.
  std::erase_if(findings, [](const Finding& it) { return it.kind == FindingKind::leak; });
  const bool passed_limit = last.end == StepResult::End::died && last.outcome.limit > 0;
  if (!has_error(findings) || passed_limit) findings.push_back(last.finding());
}

}  // namespace

cpu_device::DeviceOptions device_for(const toolchain::Build& build, const cpu_device::Target& target,
                                     unsigned threads, std::optional<std::uint8_t> fresh_byte) {
  cpu_device::DeviceOptions device{.executable = sibling_program("warpgrade-device"),
                                   .source_root = build.source_root,
                                   .target = target,
                                   .threads = threads,
                                   .fresh_byte = fresh_byte};
  for (const auto& [kernel, resources] : build.kernels)
    device.registers_per_thread[kernel] = resources.registers;
  device.staff_files.assign(build.staff_files.begin(), build.staff_files.end());
  return device;
}

double CpuRunner::seconds_kept_waiting() const {
  return earlier_waits_ + (device_ ? device_->process().seconds_kept_waiting() : 0) +
         (program_ ? program_->seconds_kept_waiting() : 0);
}

void CpuRunner::start(const Inputs& inputs, const cpu_device::CaseOptions& options) {
  earlier_waits_ = seconds_kept_waiting();
  program_.reset();
  device_.emplace(device_for(build_, target_, context_.settings.threads, fresh_byte_));
  // The program's static initialisers belong to its first case.
  device_->begin_case(options);
  const FileDescriptor channel = device_->take_program_channel();
  program_.emplace(sandbox::Command{.arguments = {build_.cpu_program},
                                    .descriptors = {{cpu_device::device_channel_descriptor, channel.get()}}},
                   task_, inputs, context_);
}

StepResult CpuRunner::take_steps(const Inputs& inputs, const CpuCall& setup, TimedPart& timed_part) {
  // Far below any real machine, so that only a device that is stuck itself is stopped.
  constexpr double slowest_instructions_per_second = 2e6;
  constexpr double least_device_seconds = 60;
  StepLimits limits{.seconds = setup.host_seconds,
                    .device = &*device_,
                    .device_seconds = least_device_seconds + setup.host_seconds +
                                      static_cast<double>(setup.options.instruction_budget) /
                                          slowest_instructions_per_second};
  if (setup.on_progress) limits.while_waiting = [&] { setup.on_progress(device_->status().progress); };
  if (task_.has_timed_part)
    limits.at_mark = [&](harness::Mark mark, const HostTime& time) { timed_part.mark(mark, time); };
  program_->lay_out(task_, inputs.scalars, false, setup.metered);
  program_->load(inputs, context_.threads());
  StepResult last = program_->take(harness::Step::prepare, limits);
  if (!last.succeeded()) return last;
  if (setup.metered) device_->take_activity();  // That was the harness's.
  last = program_->take(harness::Step::call, limits);
  timed_part.end_call(last.host_time);
  return last.succeeded() ? program_->take(harness::Step::collect, limits) : last;
}

CallResult CpuRunner::call(const Inputs& inputs, const CpuCall& setup) {
  const std::size_t arena_bytes = Arena::bytes_for(task_, inputs.scalars);
  const bool fresh = !std::exchange(reusable_, false) || !program_->holds(arena_bytes);
  if (fresh) {
    start(inputs, setup.options);
  } else {
    device_->begin_case(setup.options);
  }
  CallResult result{.staff_files = build_.staff_files};
  TimedPart timed_part(*device_, setup, result);
  const StepResult last = take_steps(inputs, setup, timed_part);
  const bool unprepared = !last.succeeded() && last.step == harness::Step::prepare;
  // What an earlier call left behind, such as leaked memory, must not cost this one.
  if (unprepared && !fresh) return call(inputs, setup);

  result.returned = last.succeeded();
  timed_part.finish_case();
  std::vector<Finding>& findings = result.record.findings;
  if (unprepared && last.end == StepResult::End::replied && !result.record.context_lost) {
    throw GraderError("the case's buffers could not be set up on the CPU device: " + last.description());
  }
  if (!result.returned) explain_failure(last, findings);
  if (setup.names_lines) context_.compiler.locate(build_, findings);
  program_->hand_over(result);
  reusable_ = !task_.is_program && result.returned && !result.record.context_lost;
  return result;
}

}  // namespace warpgrade::judge
