#include "judge/execution/cpu_runner.hpp"

#include <algorithm>

#include "judge/execution/assessment.hpp"
#include "judge/session/installation.hpp"

namespace warpgrade::judge {
namespace {

// An error check that ends the program after a fault is a consequence, and must not outrank its cause.
void explain_failure(const StepResult& last, std::vector<Finding>& findings) {
  const auto timeout = std::ranges::find(findings, FindingKind::timeout, &Finding::kind);
  const auto is_ending = [](const Finding& it) {
    return it.kind == FindingKind::crash || it.kind == FindingKind::early_exit;
  };
  findings.erase(std::remove_if(timeout, findings.end(), is_ending), findings.end());
  const bool passed_limit = last.end == StepResult::End::died && last.outcome.limit > 0;
  if (!has_error(findings) || passed_limit) findings.push_back(last.finding());
}

}  // namespace

void CpuRunner::start(std::size_t arena_bytes, const cpu_device::CaseOptions& options) {
  program_.reset();
  cpu_device::DeviceOptions device{.executable = sibling_program("warpgrade-device"),
                                   .source_root = build_.source_root,
                                   .target = target_,
                                   .threads = session_.threads()};
  for (const auto& [kernel, resources] : build_.kernels)
    device.registers_per_thread[kernel] = resources.registers;
  device_.emplace(device);
  // The program's static initialisers belong to its first case.
  device_->begin_case(options);
  const FileDescriptor channel = device_->take_program_channel();
  program_.emplace(sandbox::Command{.arguments = {build_.cpu_program},
                                    .descriptors = {{cpu_device::device_channel_descriptor, channel.get()}}},
                   arena_bytes, session_);
}

StepResult CpuRunner::take_steps(const Inputs& inputs, const cpu_device::CaseOptions& options,
                                 double leniency) {
  const auto elements = static_cast<double>(task_.elements(&Argument::is_buffer, inputs.scalars));
  const auto patience =
      Patience::for_host_code(session_.assignment.host_seconds * leniency * (1 + elements / 2e7));
  // The budget bounds kernels. This bounds endless copies too, without blaming them for a slow machine.
  const double busy_limit =
      device_->busy_seconds() + 60 + static_cast<double>(options.instruction_budget) / 2e6;
  const auto excused = [&] {
    const double busy = device_->busy_seconds();
    if (busy > busy_limit) throw GraderError("the CPU device took far too long over one call");
    return busy;
  };
  program_->lay_out(task_, inputs.scalars, false);
  program_->load(inputs, session_.threads());
  StepResult last;
  for (const harness::Step step : {harness::Step::prepare, harness::Step::call, harness::Step::collect}) {
    last = program_->take(step, patience, excused);
    if (!last.succeeded()) break;
  }
  return last;
}

CallResult CpuRunner::call(const Inputs& inputs, const cpu_device::CaseOptions& options, double leniency) {
  const std::size_t arena_bytes = Arena::bytes_for(task_, inputs.scalars);
  const bool fresh = !std::exchange(reusable_, false) || !program_->holds(arena_bytes);
  if (fresh) {
    start(arena_bytes, options);
  } else {
    device_->begin_case(options);
  }
  const StepResult last = take_steps(inputs, options, leniency);
  const bool unprepared = !last.succeeded() && last.step == harness::Step::prepare;
  // What an earlier call left behind, such as leaked memory, must not cost this one.
  if (unprepared && !fresh) return call(inputs, options, leniency);

  CallResult result{.returned = last.succeeded(), .record = device_->finish_case()};
  std::vector<Finding>& findings = result.record.findings;
  if (unprepared && last.end == StepResult::End::replied && !result.record.context_lost) {
    throw GraderError("the case's buffers could not be set up on the CPU device: " + last.description());
  }
  if (!result.returned) explain_failure(last, findings);
  session_.compiler.locate(build_, findings);
  result.outputs = program_->outputs();
  result.printed = program_->take_output();
  reusable_ = result.returned && !result.record.context_lost;
  return result;
}

}  // namespace warpgrade::judge
