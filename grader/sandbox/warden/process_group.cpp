#include "sandbox/warden/process_group.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "common/file_descriptor.hpp"
#include "common/files.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/usage.hpp"

namespace warpgrade::sandbox {

ProcessGroup::ProcessGroup(const std::function<void()>& execute) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
  const FileDescriptor until_started(ends[0]);
  FileDescriptor closed_on_start(ends[1]);
  leader_ = ::fork();
  if (leader_ < 0) throw_system_error("start a process");
  if (leader_ == 0) {
    execute();
    ::_exit(1);
  }
  closed_on_start.reset();
  char nothing = 0;
  TEMP_FAILURE_RETRY(::read(until_started.get(), &nothing, 1));
}

ProcessGroup::~ProcessGroup() {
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

std::optional<Outcome> ProcessGroup::leader_outcome() const {
  using End = Outcome::End;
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

}  // namespace warpgrade::sandbox
