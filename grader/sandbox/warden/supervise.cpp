#include "sandbox/warden/supervise.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

#include <csignal>

#include "common/file_descriptor.hpp"
#include "common/grader_error.hpp"
#include "sandbox/protocol.hpp"
#include "sandbox/scratch.hpp"
#include "sandbox/usage.hpp"
#include "sandbox/warden/confine.hpp"
#include "sandbox/warden/gpu_access.hpp"
#include "sandbox/warden/identity.hpp"
#include "sandbox/warden/landlock.hpp"
#include "sandbox/warden/limit_monitor.hpp"
#include "sandbox/warden/probe.hpp"
#include "sandbox/warden/process_group.hpp"

namespace warpgrade::sandbox {
namespace {

using protocol::control_descriptor;
using protocol::Report;
using End = Outcome::End;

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

// Signals that ask us to stop are read too, so that nothing is left behind then either.
FileDescriptor signals_as_events() {
  sigset_t signals{};
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return FileDescriptor(::signalfd(-1, &signals, SFD_NONBLOCK));
}

Outcome run_to_end(const WardenOptions& options) {
  if (options.gpu) prepare_gpu_devices();
  const std::optional<uid_t> user = options.as_caller ? std::nullopt : give_to_fresh_user(options.scratch);
  // The caller's own programs may read every file, so a view would hide nothing from them.
  const bool file_view = landlock_abi() == 0 && !options.as_caller && file_view_works(options.scratch, user);
  const StrayFiles strays(landlock_abi() > 0 || file_view ? std::nullopt : user, options.scratch);
  LimitMonitor monitor(options, strays);
  // Landlock knows a file by its inode, which /proc and WSL's Windows drives forget unless it is open.
  std::set<int> kept = {control_descriptor};
  for (const auto* paths : {&options.files.readable, &options.files.writable}) {
    for (const auto& path : *paths) kept.insert(::open(path.c_str(), O_PATH | O_CLOEXEC));
  }
  const ProcessGroup group([&] {
    try {
      confine_and_execute(options, user, file_view);
    } catch (const std::exception& error) {
      report_failure(error);
    }
  });
  kept.insert(::open(fmt::format("/proc/{}/task", group.leader()).c_str(), O_PATH));
  // Our copies of the program's channels would hide its end from whoever reads them.
  close_descriptors_except(kept);
  const FileDescriptor signals = signals_as_events();
  send_report({.kind = Report::Kind::started, .group = group.leader()});

  auto next_sample = std::chrono::steady_clock::now() + sampling_interval;
  while (true) {
    if (const auto outcome = group.leader_outcome()) return monitor.explain(*outcome);
    if (std::chrono::steady_clock::now() >= next_sample) {
      if (const auto outcome = monitor.exceeded_limit(group.leader())) return *outcome;
      next_sample = std::chrono::steady_clock::now() + sampling_interval;
    }
    std::array<pollfd, 2> events{{{control_descriptor, POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    ::poll(events.data(), events.size(), static_cast<int>(sampling_interval.count()));
    if (events[0].revents != 0) return group.leader_outcome().value_or(Outcome{End::signalled, SIGKILL});
    signalfd_siginfo received{};
    if (::read(signals.get(), &received, sizeof received) > 0 && received.ssi_signo != SIGCHLD) {
      throw GraderError("the sandbox's supervisor, warpgrade-warden, was stopped from outside");
    }
  }
}

}  // namespace

void supervise(const WardenOptions& options) {
  const Scratch scratch(options.scratch);
  close_descriptors_except(options.descriptors);
  ::fcntl(control_descriptor, F_SETFD, FD_CLOEXEC);
  try {
    send_report({.kind = Report::Kind::ended, .outcome = run_to_end(options)});
  } catch (const std::exception& error) {
    report_failure(error);
  }
  char request = 0;
  while (TEMP_FAILURE_RETRY(::recv(control_descriptor, &request, 1, 0)) > 0) {
  }
}

}  // namespace warpgrade::sandbox
