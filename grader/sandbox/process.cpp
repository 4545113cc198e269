#include "sandbox/process.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include "common/channels.hpp"
#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/launch.hpp"
#include "sandbox/output.hpp"
#include "sandbox/protocol.hpp"
#include "sandbox/scratch.hpp"
#include "sandbox/usage.hpp"

namespace warpgrade::sandbox {

struct Process::State {
  explicit State(const Limits& limits)
      : output_limit(limits.output_bytes), output(limits, [this] { request_end(); }) {}

  ~State() {
    ::shutdown(control.get(), SHUT_RDWR);
    if (warden > 0) TEMP_FAILURE_RETRY(::waitpid(warden, nullptr, 0));
  }

  void request_end() const { ::send(control.get(), "", 1, MSG_NOSIGNAL | MSG_DONTWAIT); }

  protocol::Report receive() {
    protocol::Report report;
    if (TEMP_FAILURE_RETRY(::recv(control.get(), &report, sizeof report, 0)) != sizeof report) {
      if (group > 0) ::kill(-std::exchange(group, 0), SIGKILL);
      throw GraderError("the sandbox's supervisor, warpgrade-warden, was killed from outside");
    }
    if (report.kind == protocol::Report::Kind::failed) throw GraderError(report.failure.data());
    return report;
  }

  const Outcome& await_end() {
    const std::scoped_lock lock(ending);
    if (!outcome) {
      outcome = receive().outcome;
      if (output.overflowed()) outcome = {.end = Outcome::End::too_much_output, .limit = output_limit};
    }
    return *outcome;
  }

  bool has_ended() {
    const std::scoped_lock lock(ending);
    return outcome.has_value();
  }

  void signal(int number) {
    if (group > 0 && !has_ended()) ::kill(-group, number);
  }

  Scratch scratch;
  FileDescriptor control;
  std::uint64_t output_limit;
  OutputReader output;
  pid_t warden = 0;
  pid_t group = 0;
  std::vector<pid_t> members;
  std::mutex ending;
  std::optional<Outcome> outcome;
};

Process::Process(const Command& command) : state_(std::make_unique<State>(command.limits)) {
  auto [our_end, wardens_end] = connected_sockets(SOCK_SEQPACKET);
  state_->control = std::move(our_end);
  state_->warden = launch_warden(command, scratch(), state_->output.write_end(), wardens_end.get());
  wardens_end.reset();
  state_->group = state_->receive().group;
  state_->members = {state_->group};
}

Process::~Process() = default;

std::optional<Outcome> Process::wait_for(std::chrono::milliseconds time) {
  pollfd report{state_->control.get(), POLLIN, 0};
  const int timeout = static_cast<int>(std::clamp<std::int64_t>(time.count(), 0, INT_MAX));
  if (!state_->has_ended() && TEMP_FAILURE_RETRY(::poll(&report, 1, timeout)) <= 0) return std::nullopt;
  return state_->await_end();
}

Outcome Process::finish_within(std::chrono::milliseconds time) {
  if (const auto outcome = wait_for(time)) return *outcome;
  kill();
  return {.end = Outcome::End::out_of_time};
}

void Process::kill() {
  state_->request_end();
  state_->await_end();
}

void Process::suspend() { state_->signal(SIGSTOP); }

void Process::resume() { state_->signal(SIGCONT); }

double Process::cpu_seconds() const {
  state_->members = members_of_group(state_->group);
  return usage_of(state_->members).cpu_seconds;
}

double Process::seconds_kept_waiting() const {
  return sandbox::seconds_kept_waiting(members_of_group(state_->group));
}

bool Process::is_asleep() const { return sandbox::is_asleep(state_->members); }

std::string Process::take_output() { return state_->output.take(); }

const std::filesystem::path& Process::scratch() const { return state_->scratch.path(); }

Finished run(const Command& command, std::chrono::milliseconds time_limit) {
  Process process(command);
  return {process.finish_within(time_limit), process.take_output()};
}

}  // namespace warpgrade::sandbox
