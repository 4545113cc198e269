#include "judge/execution/gpu_runner.hpp"

namespace warpgrade::judge {
namespace {

// For the harness's own steps. Many contexts at once, or gigabytes of inputs, take seconds.
const StepLimits harness_limits{.seconds = 60};

// A lie about these gains nothing, since open points are no points.
void throw_if_gpu_is_at_fault(const StepResult& step) {
  const bool replied = step.end == StepResult::End::replied;
  const bool ours = step.step <= harness::Step::prepare;
  const bool trouble = step.reply.error == harness::StepError::gpu_trouble ||
                       step.reply.left_behind == harness::StepError::gpu_trouble;
  if ((ours && !step.succeeded()) || (replied && trouble)) {
    throw GraderError("the GPU failed: " + (replied ? step.description() : step.finding().message));
  }
}

}  // namespace

GpuRunner::GpuRunner(const GradingContext& context, const Task& task, const toolchain::Build& build,
                     bool needs_toolkit)
    : context_(context),
      task_(task),
      command_{.arguments = {build.gpu_program}, .gpu = true, .as_caller = needs_toolkit} {
  command_.environment["CUDA_VISIBLE_DEVICES"] = context.settings.gpu->uuid;
  // After a function has reset the device, loading a kernel at its launch would count as its time.
  if (task.has_host_buffers()) command_.environment["CUDA_MODULE_LOADING"] = "EAGER";
  // The driver makes contexts one at a time, which bounds a batch. With one work queue it takes half as long.
  if (!build.creates_streams && !needs_toolkit) command_.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "1";
  if (needs_toolkit) command_.readable = {"/"};
}

GpuRunner::~GpuRunner() {
  try {
    end_program();
  } catch (const GraderError&) {
    program_.reset();  // Past the deadline there is no waiting for the lock.
  }
}

void GpuRunner::start_program(const Inputs& inputs) {
  end_program();
  const GpuLock lock = lock_for(GpuUse::setup);
  program_.emplace(command_, task_, inputs, context_);
  const StepResult started = program_->take(harness::Step::start, harness_limits);
  program_->suspend();
  throw_if_gpu_is_at_fault(started);
}

void GpuRunner::end_program() {
  if (program_) {
    const GpuLock lock = lock_for(GpuUse::setup);
    program_->kill();
  }
  program_.reset();
}

StepResult GpuRunner::reserve() {
  const GpuLock lock = lock_for(GpuUse::setup);
  program_->resume();
  const StepResult last = program_->take(harness::Step::reserve, harness_limits);
  program_->suspend();
  return last;
}

StepResult GpuRunner::take_steps(double seconds, CallResult& result) {
  StepResult last = program_->take(harness::Step::prepare, harness_limits);
  if (!last.succeeded()) return last;
  last = program_->take(harness::Step::call, {.seconds = seconds});
  result.sample = {.reported = 1e-6 * static_cast<double>(last.reply.call_ns),
                   .transfers = task_.has_host_buffers() || task_.has_timed_part
                                    ? 1e-6 * static_cast<double>(last.reply.transfer_ns)
                                    : 0,
                   .probe = 1e-6 * static_cast<double>(last.reply.probe_ns),
                   .call = 1e3 * last.seconds};
  if (!last.succeeded() || last.reply.left_behind == harness::StepError::gpu_trouble) return last;
  if (last.reply.left_behind != harness::StepError::none) {
    const bool launch = last.reply.left_behind == harness::StepError::bad_launch;
    result.record.findings.push_back({.kind = launch ? FindingKind::bad_launch : FindingKind::api_error,
                                      .severity = Severity::advice,
                                      .message = "a CUDA call failed: " + last.description()});
  }
  return program_->take(harness::Step::collect, harness_limits);
}

StepResult GpuRunner::take_turn(double seconds, CallResult& result) {
  const GpuLock lock = lock_for(GpuUse::call);
  const Clock::time_point locked = Clock::now();
  program_->resume();
  const StepResult last = take_steps(seconds, result);
  program_->suspend();
  result.sample.cycle = 1e3 * seconds_since(locked);
  return last;
}

CallResult GpuRunner::call(const Inputs& inputs, double seconds, Purpose purpose) {
  const std::size_t arena_bytes = Arena::bytes_for(task_, inputs.scalars);
  const bool fresh = !std::exchange(reusable_, false) || !program_->holds(arena_bytes);
  if (fresh) start_program(inputs);
  CallResult result;
  program_->lay_out(task_, inputs.scalars, purpose == Purpose::timing);
  StepResult last = reserve();
  if (last.succeeded()) {
    program_->load(inputs, context_.threads());
    last = take_turn(seconds, result);
  }
  if (!fresh && !last.succeeded() && last.step <= harness::Step::prepare)
    return call(inputs, seconds, purpose);
  throw_if_gpu_is_at_fault(last);
  result.returned = last.succeeded();
  reusable_ = result.returned && !task_.is_program;
  if (!result.returned) result.record.findings.push_back(last.finding());
  program_->hand_over(result);
  return result;
}

}  // namespace warpgrade::judge
