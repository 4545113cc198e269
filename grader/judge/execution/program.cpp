#include "judge/execution/program.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cstring>

#include "common/channels.hpp"
#include "common/harmless_text.hpp"

namespace warpgrade::judge {
namespace {

constexpr std::chrono::milliseconds tick{100};

Finding finding_for_death(const sandbox::Outcome& outcome) {
  if (outcome.end != sandbox::Outcome::End::exited) {
    return {.kind = FindingKind::crash, .message = "the program " + sandbox::describe(outcome)};
  }
  return {
      .kind = FindingKind::early_exit,
      .message =
          "the program exited with status " + std::to_string(outcome.code) + " before the function returned",
      .cure =
          "Look for a call of exit(), perhaps in an error check. What the program printed may say which."};
}

Finding finding_for_fault(const StepResult& result) {
  if (result.step == harness::Step::collect) {
    return {.kind = FindingKind::use_after_free,
            .message = "the function's buffers could not be read back: " + result.description(),
            .cure = "They belong to the caller: do not free them, and do not call cudaDeviceReset()."};
  }
  const harness::Fault fault = result.reply.fault;
  return {.kind = fault == harness::Fault::illegal_address ? FindingKind::out_of_bounds
                  : fault == harness::Fault::misaligned    ? FindingKind::misaligned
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
    case End::died: return finding_for_death(outcome);
    case End::garbled:
      return {.kind = FindingKind::crash,
              .message = "the program wrote on the grader's channel",
              .cure = "Write only to standard output and standard error, and let no forked child return."};
    case End::out_of_patience: break;
  }
  return {.kind = FindingKind::timeout,
          .message = "the function did not return in time",
          .cure = "Look for a loop that never ends, or a wait for something that never comes."};
}

Program::Program(sandbox::Command command, std::size_t arena_bytes, const Session& session)
    : deadline_(session.settings.deadline),
      arena_(arena_bytes),
      fair_memory_bytes_(std::min<std::uint64_t>(128 << 20, session.assignment.host_memory_bytes) +
                         2 * arena_bytes),
      device_bytes_(session.assignment.target.memory_bytes + 4 * arena_bytes) {
  auto [our_end, programs_end] = connected_sockets(SOCK_SEQPACKET);
  socket_ = std::move(our_end);
  command.descriptors[harness::socket_descriptor] = programs_end.get();
  command.descriptors[harness::arena_descriptor] = arena_.descriptor();
  // On a GPU the driver has its part, and a program that never frees is called dozens of times.
  command.limits.memory_bytes =
      session.assignment.host_memory_bytes + 4 * arena_bytes + (command.gpu ? std::uint64_t{4} << 30 : 0);
  process_.emplace(command);
}

bool Program::listen(StepResult& result) {
  pollfd readable{socket_.get(), POLLIN, 0};
  if (socket_ && ::poll(&readable, 1, tick.count()) > 0) {
    const ssize_t size = ::recv(socket_.get(), &result.reply, sizeof result.reply, MSG_DONTWAIT | MSG_TRUNC);
    if (size > 0) {
      const bool sound = size == sizeof result.reply && result.reply.ticket == request_.ticket;
      result.end = sound ? StepResult::End::replied : StepResult::End::garbled;
      return true;
    }
    socket_.reset();
  }
  const auto outcome = process_->wait_for(socket_ ? std::chrono::milliseconds(0) : tick);
  if (!outcome) return false;
  if (outcome->end == sandbox::Outcome::End::out_of_memory && outcome->limit < fair_memory_bytes_) {
    throw GraderError("this machine has too little memory for the case");
  }
  result.end = StepResult::End::died;
  result.outcome = *outcome;
  return true;
}

StepResult Program::take(harness::Step step, const Patience& patience,
                         const std::function<double()>& excused) {
  deadline_.check();
  request_.step = step;
  request_.ticket = ++ticket_;
  StepResult result{.step = step};
  double excused_before = excused ? excused() : 0;
  double waited = 0;
  double wall = 0;
  std::optional<double> cpu_before;  // Costly to ask for, so not until a step has proved slow.

  const Clock::time_point start = Clock::now();
  // If this fails, the process has gone or stopped listening, and the wait finds out which.
  ::send(socket_.get(), &request_, sizeof request_, MSG_NOSIGNAL | MSG_DONTWAIT);
  while (!listen(result)) {
    deadline_.check();
    // A pause in which the judge did not run either was the machine's.
    const double waited_before = std::exchange(waited, seconds_since(start));
    const double excused_now = excused ? excused() : 0;
    wall +=
        std::min(waited - waited_before, 0.3) - (excused_now - std::exchange(excused_before, excused_now));
    const double cpu = patience.cpu_seconds > 0 ? process_->cpu_seconds() : 0;
    if (!cpu_before) cpu_before = cpu;
    if (!patience.is_spent(cpu - *cpu_before, wall)) continue;
    result.end = StepResult::End::out_of_patience;
    break;
  }
  result.seconds = seconds_since(start);
  if (result.end != StepResult::End::replied) process_->kill();
  return result;
}

}  // namespace warpgrade::judge
