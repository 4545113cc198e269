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
#include "sandbox/warden/file_view.hpp"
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

// LimitMonitor enforces the stated limits. These bound what can happen between two of its samples.
void set_resource_limits(const Limits& limits, bool separate_user) {
  rlim_t tasks = limits.processes + limits.threads;
  if (!separate_user) {
    // The kernel counts all of the user's threads, so leave room for whatever else they run.
    constexpr rlim_t room = 4096;
    tasks += number_after(read_file("/proc/loadavg").value_or(""), "/") + room;
  }
  set_limit(RLIMIT_NPROC, tasks, tasks);
  const rlim_t largest_file = limits.file_bytes + limits.memory_bytes;  // Shared memory is a file too.
  set_limit(RLIMIT_FSIZE, largest_file, largest_file);
  constexpr rlim_t open_files = 1024;  // The usual default. Each scan looks at all of them.
  set_limit(RLIMIT_NOFILE, open_files, open_files);
  set_limit(RLIMIT_CORE, 0, 0);
  constexpr rlim_t stack_bytes = 8 << 20;  // The usual default. The same everywhere gives the same verdict.
  set_limit(RLIMIT_STACK, stack_bytes, RLIM_INFINITY);

  // Should the machine run short first, the kernel ends this program and not the judge.
  const FileDescriptor score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  constexpr std::string_view highest_score = "1000";
  [[maybe_unused]] const ssize_t optional = ::write(score.get(), highest_score.data(), highest_score.size());
}

FileAccess files_for(const WardenOptions& options, const GpuAccess& gpu) {
  FileAccess access{.readable = system_paths(), .writable = {"/dev/null", options.scratch}};
  access.add({.readable = {"/proc/self"}});
  access.add(options.files);
  access.add(gpu.files);
  return access;
}

// Opened outside the view, a folder's descriptor would lead out of it by "..", and a file's could be opened
// again for writing.
void reopen_in_view(const std::vector<std::filesystem::path>& opened_paths) {
  int descriptor = protocol::program_descriptor;
  for (const auto& path : opened_paths) {
    const FileDescriptor inside(::open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!inside || ::dup2(inside.get(), descriptor++) < 0) throw_system_error("open " + path.string());
  }
}

}  // namespace

void confine_and_execute(const WardenOptions& options, std::optional<uid_t> user, bool file_view) {
  if (::setsid() < 0) throw_system_error("start a session");
  set_resource_limits(options.limits, user.has_value());
  const GpuAccess gpu = options.gpu ? gpu_access() : GpuAccess{};
  const FileAccess files = files_for(options, gpu);
  const auto rules = landlock_abi() > 0 ? std::optional(LandlockRules(files)) : std::nullopt;
  if (file_view) {
    enter_file_view(files, options.scratch, user.has_value());
    reopen_in_view(options.opened_paths);
  }
  if (::chdir(options.directory.c_str()) != 0) throw_system_error("enter " + options.directory.string());

  if (user) become_user(*user, gpu.groups);
  if (!options.as_caller) {
    drop_capabilities();
    ::umask(077);
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw_system_error("give up privileges");
  if (rules) rules->enforce();
  if (options.guards_signals) forbid_outside_signals();
  filter_system_calls(options.gpu);

  ::fexecve(protocol::program_descriptor, options.arguments.data(), options.environment.data());
  throw_system_error(std::string("run ") + options.arguments[0]);
}

}  // namespace warpgrade::sandbox
