#include "sandbox/warden/confine.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "common/files.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/protocol.hpp"
#include "sandbox/warden/gpu_access.hpp"
#include "sandbox/warden/identity.hpp"
#include "sandbox/warden/landlock.hpp"
#include "sandbox/warden/syscall_filter.hpp"

namespace warpgrade::sandbox {
namespace {

void set_limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit limit{};
  ::getrlimit(resource, &limit);
  limit = {std::min(soft, limit.rlim_max), std::min(hard, limit.rlim_max)};
  if (::setrlimit(resource, &limit) != 0) throw_system_error("set a resource limit");
}

// The warden's watch enforces the stated limits. These bound what can happen between two of its looks.
void set_backstops(const Limits& limits, bool separate_user) {
  rlim_t tasks = limits.processes + limits.threads;
  if (!separate_user) {
    // The kernel counts all of the user's threads, so leave room for whatever else they run.
    constexpr rlim_t room = 4096;
    tasks += number_after(read_file("/proc/loadavg").value_or(""), "/") + room;
  }
  set_limit(RLIMIT_NPROC, tasks, tasks);
  const rlim_t largest_file = limits.file_bytes + limits.memory_bytes;  // Shared memory is a file too.
  set_limit(RLIMIT_FSIZE, largest_file, largest_file);
  set_limit(RLIMIT_NOFILE, 1024, 1024);
  set_limit(RLIMIT_CORE, 0, 0);
  set_limit(RLIMIT_STACK, 8 << 20, RLIM_INFINITY);  // The same stack everywhere gives the same verdict.

  // Should the machine run short first, the kernel ends this program and not the judge.
  const FileDescriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  [[maybe_unused]] const ssize_t optional = ::write(score.get(), "1000", 4);
}

LandlockRules rules_for(const Order& order, const GpuAccess& gpu) {
  LandlockRules rules;
  for (const auto* paths : {&system_paths(), &order.readable, &gpu.readable}) {
    for (const auto& path : *paths) rules.allow_reading(path);
  }
  for (const auto* paths : {&order.writable, &gpu.writable}) {
    for (const auto& path : *paths) rules.allow_writing(path);
  }
  rules.allow_reading("/proc/self");
  rules.allow_writing("/dev/null");
  rules.allow_writing(order.scratch);
  return rules;
}

}  // namespace

void confine_and_execute(const Order& order, std::optional<uid_t> user) {
  if (::setsid() < 0) throw_system_error("start a session");
  set_backstops(order.limits, user.has_value());
  const GpuAccess gpu = order.gpu ? gpu_access() : GpuAccess{};
  const auto rules = landlock_abi() > 0 ? std::optional(rules_for(order, gpu)) : std::nullopt;
  if (::chdir(order.directory.c_str()) != 0) throw_system_error("enter " + order.directory.string());

  if (user) become_user(*user, gpu.groups);
  if (!order.as_caller) {
    drop_capabilities();
    ::umask(077);
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw_system_error("give up privileges");
  if (rules) rules->enforce();
  if (order.guards_signals) forbid_outside_signals();
  filter_system_calls(order.gpu);

  ::fexecve(protocol::program_descriptor, order.arguments.data(), order.environment.data());
  throw_system_error(std::string("run ") + order.arguments[0]);
}

}  // namespace warpgrade::sandbox
