#include "judge/execution/program.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cstring>

#include "common/channels.hpp"
#include "common/harmless_text.hpp"
#include "judge/execution/host_clock.hpp"

namespace warpgrade::judge {
namespace {

// No load on a machine keeps a process from running for this long: someone has stopped it.
constexpr double longest_stall_seconds = 60;

// A machine that cannot give a program this much beside its buffers is at fault itself.
constexpr std::uint64_t least_fair_memory_bytes = 128 << 20;
// A solution may keep a few copies of its buffers, such as a transposed or a padded one.
constexpr std::uint64_t copies_of_arena = 4;
// On a GPU the driver has its part, and a program that never frees is called dozens of times.
constexpr std::uint64_t extra_bytes_on_gpu = std::uint64_t{4} << 30;

Finding finding_for_death(const sandbox::Outcome& outcome, bool of_program) {
  if (outcome.end == sandbox::Outcome::End::signalled && outcome.code == SIGSYS) {
    return {.kind = FindingKind::crash,
            .message = "the program sent itself a signal that ends or stops it",
            .cure = "Remove the call of kill() or raise(), and return from the function."};
  }
  if (outcome.end != sandbox::Outcome::End::exited) {
    return {.kind = FindingKind::crash, .message = "the program " + sandbox::describe(outcome)};
  }
  return {
      .kind = FindingKind::early_exit,
      .message = "the program exited with status " + std::to_string(outcome.code) +
                 (of_program ? ", where 0 means success" : " before the function returned"),
      .cure =
          "Look for a call of exit(), perhaps in an error check. What the program printed may say which."};
}

Finding finding_for_fault(const StepResult& result) {
  if (result.step == harness::Step::collect) {
    return {.kind = FindingKind::use_after_free,
            .message = "the function's buffers could not be read back: " + result.description(),
            .cure = "They belong to the caller: do not free them, and do not call cudaDeviceReset()."};
  }
  const harness::StepError fault = result.reply.error;
  return {.kind = fault == harness::StepError::illegal_address ? FindingKind::out_of_bounds
                  : fault == harness::StepError::misaligned    ? FindingKind::misaligned
                                                               : FindingKind::crash,
          .message = "the device stopped with an error: " + result.description()};
}

}  // namespace

std::string StepResult::description() const {
  return harmless_text({reply.description, ::strnlen(reply.description, sizeof reply.description)});
}

Finding StepResult::finding() const {
  switch (end) {
    case End::replied: return finding_for_fault(*this);
    case End::finished:
    case End::died: return finding_for_death(outcome, of_program);
    case End::garbled:
      return {.kind = FindingKind::crash,
              .message = "the program wrote to a file descriptor that belongs to the grader",
              .cure = "Write only to standard output and standard error, and let no forked child return."};
    case End::out_of_time: break;
  }
  return {.kind = FindingKind::timeout,
          .message = of_program ? "the program did not end in time" : "the function did not return in time",
          .cure = "Look for a loop that never ends, or a wait for something that never comes."};
}

Program::Program(sandbox::Command command, const Task& task, const Inputs& inputs,
                 const GradingContext& context)
    : deadline_(context.settings.deadline), arena_(Arena::bytes_for(task, inputs.scalars)) {
  const std::uint64_t arena_bytes = Arena::bytes_for(task, inputs.scalars) +
                                    (task.is_program ? task.elements(&Argument::is_read, inputs.scalars) : 0);
  fair_memory_bytes_ =
      std::min<std::uint64_t>(least_fair_memory_bytes, context.assignment.host_memory_bytes) +
      2 * arena_bytes;
  device_bytes_ = context.assignment.target.memory_bytes + copies_of_arena * arena_bytes;
  if (task.is_program) invocation_.emplace(inputs, command);
  // The same team on every machine, and none that spins on the program's clock.
  command.environment.insert({{"OMP_NUM_THREADS", "4"}, {"OMP_WAIT_POLICY", "passive"}});
  auto [our_end, programs_end] = connected_sockets(SOCK_SEQPACKET);
  socket_ = std::move(our_end);
  command.descriptors[harness::socket_descriptor] = programs_end.get();
  command.descriptors[harness::arena_descriptor] = arena_.descriptor();
  command.limits.memory_bytes = context.assignment.host_memory_bytes + copies_of_arena * arena_bytes +
                                (command.gpu ? extra_bytes_on_gpu : 0);
  command.guards_signals = true;
  process_.emplace(command);
}

void Program::lay_out(const Task& task, const Scalars& scalars, bool timed, bool metered) {
  request_ = Arena::lay_out(task, scalars, timed);
  request_.metered = metered;
  request_.device_bytes = device_bytes_;
  if (timed || metered) arena_.provide_pages(request_);
}

void Program::hand_over(CallResult& result) {
  result.printed = process_->take_output();
  if (result.returned) result.outputs = arena_.outputs(request_);
  if (!invocation_) return;
  process_->kill();
  if (result.returned) result.written = invocation_->written(process_->scratch());
  constexpr std::size_t shown_bytes = 4096;
  result.printed.insert(0, harmless_text(invocation_->standard_output(shown_bytes)));
}

// If this fails, the process has gone or stopped listening, and the wait finds out which.
void Program::send_request() const {
  ::send(socket_.get(), &request_, sizeof request_, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool Program::is_readable_within(std::chrono::microseconds time) const {
  pollfd readable{socket_.get(), POLLIN, 0};
  const timespec timeout{.tv_nsec = std::chrono::nanoseconds(time).count()};
  return socket_ && ::ppoll(&readable, 1, &timeout, nullptr) > 0;
}

bool Program::listen(std::chrono::microseconds time, StepResult& result) {
  if (is_readable_within(time)) {
    const ssize_t size = ::recv(socket_.get(), &result.reply, sizeof result.reply, MSG_DONTWAIT | MSG_TRUNC);
    if (size > 0) {
      const bool sound = size == sizeof result.reply && result.reply.ticket == request_.ticket;
      result.end = sound ? StepResult::End::replied : StepResult::End::garbled;
      return true;
    }
    socket_.reset();
  }
  const auto outcome = process_->wait_for(socket_ ? std::chrono::milliseconds(0)
                                                  : std::chrono::ceil<std::chrono::milliseconds>(time));
  if (!outcome) return false;
  if (outcome->end == sandbox::Outcome::End::out_of_memory && outcome->limit < fair_memory_bytes_) {
    throw GraderError(
        "this machine has too little memory for the case. Close other programs, or use a larger machine");
  }
  if (outcome->end == sandbox::Outcome::End::signalled &&
      std::ranges::count(sandbox::outside_signals, outcome->code) > 0) {
    throw GraderError("the program " + sandbox::describe(*outcome) +
                      ", and the signal came from outside the grader. Grade again");
  }
  has_finished_ = invocation_ && outcome->end == sandbox::Outcome::End::exited && outcome->code == 0;
  result.end = has_finished_ ? StepResult::End::finished : StepResult::End::died;
  result.outcome = *outcome;
  return true;
}

StepResult Program::take(harness::Step step, const StepLimits& limits) {
  deadline_.check();
  request_.step = step;
  request_.ticket = ++ticket_;
  StepResult result{.step = step, .of_program = invocation_.has_value()};
  if (has_finished_) return {.step = step, .end = StepResult::End::finished};
  HostClock clock(*process_, limits.device, request_.metered && step == harness::Step::call);

  const Clock::time_point start = Clock::now();
  const auto is_over = [&] {
    if (!listen(clock.time_between_looks(), result)) return false;
    if (result.end != StepResult::End::replied || result.reply.mark == harness::Mark::none) return true;
    const harness::Mark mark = std::exchange(result.reply.mark, harness::Mark::none);
    if (limits.at_mark) limits.at_mark(mark, clock.finish());
    send_request();
    return false;
  };
  send_request();
  while (!is_over()) {
    deadline_.check();
    clock.look([&] { return is_readable_within({}); });
    if (limits.while_waiting) limits.while_waiting();
    if (clock.seconds_stalled() > longest_stall_seconds)
      throw GraderError(
          "the machine kept the program paused for a whole minute. Grade again when it is less busy");
    if (clock.device_seconds() > limits.device_seconds)
      throw GraderError(
          "the CPU device got stuck in one call. This is a fault in the grader, so tell the staff");
    if (clock.is_past(limits.seconds) || (limits.device != nullptr && limits.device->status().gave_up)) {
      result.end = StepResult::End::out_of_time;
      break;
    }
  }
  result.seconds = seconds_since(start);
  result.host_time = clock.finish();
  // A program that ends with _exit() leaves no word of its time.
  if (result.end == StepResult::End::finished)
    result.reply = {.call_ns = static_cast<std::int64_t>(1e9 * result.seconds)};
  if (result.end != StepResult::End::replied) process_->kill();
  return result;
}

}  // namespace warpgrade::judge
