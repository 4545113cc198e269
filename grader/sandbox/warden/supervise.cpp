#include "sandbox/warden/supervise.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "common/file_descriptor.hpp"
#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/protocol.hpp"
#include "sandbox/scratch.hpp"
#include "sandbox/usage.hpp"
#include "sandbox/warden/confine.hpp"
#include "sandbox/warden/gpu_access.hpp"
#include "sandbox/warden/identity.hpp"
#include "sandbox/warden/watch.hpp"

namespace warpgrade::sandbox {
namespace {

using protocol::control_descriptor;
using protocol::Report;
using End = Outcome::End;

constexpr std::chrono::milliseconds time_between_looks{50};

void send_report(const Report& report) { ::send(control_descriptor, &report, sizeof report, MSG_NOSIGNAL); }

void report_failure(const std::exception& error) {
  Report report;
  std::string_view(error.what()).copy(report.failure.data(), report.failure.size() - 1);
  send_report(report);
}

void close_descriptors_except(const std::set<int>& kept) {
  for (const int descriptor : numbered_entries("/proc/self/fd")) {
    if (!kept.contains(descriptor)) ::close(descriptor);
  }
}

// The confined program and all that it starts. Orphans become the warden's children.
class Family {
 public:
  Family(const Order& order, std::optional<uid_t> user) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
    const FileDescriptor until_started(ends[0]);
    FileDescriptor closed_on_start(ends[1]);
    leader_ = ::fork();
    if (leader_ < 0) throw_system_error("start a process");
    if (leader_ == 0) {
      try {
        confine_and_execute(order, user);
      } catch (const std::exception& error) {
        report_failure(error);
        ::_exit(1);
      }
    }
    closed_on_start.reset();
    char nothing = 0;
    TEMP_FAILURE_RETRY(::read(until_started.get(), &nothing, 1));
  }
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;

  ~Family() {
    ::kill(-leader_, SIGKILL);
    while (TEMP_FAILURE_RETRY(::waitpid(-leader_, nullptr, __WALL)) > 0) {
    }
    // Only where system calls go unfiltered can a process have left the group.
    while (::waitpid(-1, nullptr, WNOHANG | __WALL) >= 0) {
      for (const pid_t process : numbered_entries("/proc")) {
        const auto status = read_file(fmt::format("/proc/{}/status", process)).value_or("");
        if (static_cast<pid_t>(number_after(status, "\nPPid:")) == ::getpid()) ::kill(process, SIGKILL);
      }
    }
  }

  pid_t leader() const { return leader_; }

  // The leader is left unreaped, so that its ID names our group until the group is gone.
  std::optional<Outcome> own_end() const {
    while (true) {
      siginfo_t ended{};
      if (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
        return std::nullopt;
      if (ended.si_pid == leader_) {
        return Outcome{ended.si_code == CLD_EXITED ? End::exited : End::signalled, ended.si_status};
      }
      ::waitpid(ended.si_pid, nullptr, 0);
    }
  }

 private:
  pid_t leader_ = 0;
};

// Signals that ask us to stop are read too, so that nothing is left behind then either.
FileDescriptor signals_as_events() {
  sigset_t signals{};
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return FileDescriptor(::signalfd(-1, &signals, SFD_NONBLOCK));
}

Outcome run_to_end(const Order& order) {
  if (order.gpu) prepare_gpu_devices();
  const std::optional<uid_t> user = order.as_caller ? std::nullopt : give_to_fresh_user(order.scratch);
  const StrayFiles strays(user, order.scratch);
  Watch watch(order, strays);
  // Landlock knows a file by its inode, which /proc and WSL's Windows drives forget unless it is open.
  std::set<int> kept = {control_descriptor};
  for (const auto* paths : {&order.readable, &order.writable}) {
    for (const auto& path : *paths) kept.insert(::open(path.c_str(), O_PATH | O_CLOEXEC));
  }
  const Family family(order, user);
  kept.insert(::open(fmt::format("/proc/{}/task", family.leader()).c_str(), O_PATH));
  // Our copies of the program's channels would hide its end from whoever reads them.
  close_descriptors_except(kept);
  const FileDescriptor signals = signals_as_events();
  send_report({.kind = Report::Kind::started, .group = family.leader()});

  auto next_look = std::chrono::steady_clock::now() + time_between_looks;
  while (true) {
    if (const auto outcome = family.own_end()) return watch.explain(*outcome);
    if (std::chrono::steady_clock::now() >= next_look) {
      if (const auto outcome = watch.broken_limit(family.leader())) return *outcome;
      next_look = std::chrono::steady_clock::now() + time_between_looks;
    }
    std::array<pollfd, 2> events{{{control_descriptor, POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    ::poll(events.data(), events.size(), static_cast<int>(time_between_looks.count()));
    if (events[0].revents != 0) return family.own_end().value_or(Outcome{End::signalled, SIGKILL});
    signalfd_siginfo received{};
    if (::read(signals.get(), &received, sizeof received) > 0 && received.ssi_signo != SIGCHLD) {
      throw GraderError("the sandbox's warden was told to stop");
    }
  }
}

}  // namespace

void supervise(const Order& order) {
  const Scratch scratch(order.scratch);
  close_descriptors_except(order.descriptors);
  ::fcntl(control_descriptor, F_SETFD, FD_CLOEXEC);
  try {
    send_report({.kind = Report::Kind::ended, .outcome = run_to_end(order)});
  } catch (const std::exception& error) {
    report_failure(error);
  }
  char request = 0;
  while (TEMP_FAILURE_RETRY(::recv(control_descriptor, &request, 1, 0)) > 0) {
  }
}

}  // namespace warpgrade::sandbox
