#include "sandbox/warden/syscall_filter.hpp"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <sstream>

#include "common/grader_error.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::sandbox {
namespace {

using Comparison = scmp_arg_cmp;

// These reach only the caller's own state, or files that Landlock and permissions decide on. Not
// timer_create, with which a suspended program could send itself SIGCONT.
constexpr const char* harmless_calls =
    "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile "
    "copy_file_range close close_range dup dup2 dup3 pipe pipe2 creat ftruncate fsync fdatasync fadvise64 "
    "stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat "
    "getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 "
    "symlink symlinkat "
    "brk mmap munmap mremap mprotect madvise msync mincore mlock munlock memfd_create membarrier "
    "get_mempolicy set_mempolicy mbind "
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd eventfd2 "
    "futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam "
    "sched_getscheduler sched_get_priority_min sched_get_priority_max getcpu getpriority "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause "
    "restart_syscall alarm setitimer getitimer "
    "timerfd_create timerfd_settime timerfd_gettime "
    "nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times "
    "fork vfork execve execveat wait4 waitid exit exit_group arch_prctl "
    "getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid "
    "getgroups "
    "uname sysinfo getrandom getrlimit setrlimit getrusage "
    "sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt";

constexpr Comparison masked(unsigned argument, std::uint64_t mask, std::uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// The kernel ignores the upper half of an int argument, so a rule must too.
constexpr Comparison is_int(unsigned argument, std::int64_t value) {
  return masked(argument, 0xffffffffU, static_cast<std::uint32_t>(value));
}

// Calls are given by name, so that one list serves every processor.
class Filter {
 public:
  explicit Filter(std::uint32_t default_action)
      : context_(::seccomp_init(default_action), ::seccomp_release) {
    if (!context_) throw GraderError("libseccomp cannot make a filter");
    ::seccomp_attr_set(context_.get(), SCMP_FLTATR_API_SYSRAWRC,
                       1);  // So that load() gets the kernel's error.
  }

  void allow(const char* names, std::initializer_list<Comparison> conditions = {}) {
    add(SCMP_ACT_ALLOW, names, conditions);
  }
  void skip_with_errno(std::uint32_t error, const char* names) { add(SCMP_ACT_ERRNO(error), names, {}); }
  void kill_on(const char* names, std::initializer_list<Comparison> conditions) {
    // Emulators and sandboxed kernels may lack that action. Refusing the call serves as well.
    constexpr unsigned level_with_kill_process = 3;
    add(::seccomp_api_get() >= level_with_kill_process ? SCMP_ACT_KILL_PROCESS : SCMP_ACT_ERRNO(EPERM), names,
        conditions);
  }

  // False if the kernel has no seccomp. A passing shortage must not leave one program unfiltered.
  bool load() const {
    const int result = ::seccomp_load(context_.get());
    if (result == -ENOMEM) throw GraderError("the machine has no memory left for a system call filter");
    return result == 0;
  }

 private:
  void add(std::uint32_t action, const char* names, std::initializer_list<Comparison> conditions) {
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      const int call = ::seccomp_syscall_resolve_name(name.c_str());
      if (call < 0) continue;  // This processor has no such call.
      const auto count = static_cast<unsigned>(conditions.size());
      if (::seccomp_rule_add_array(context_.get(), action, call, count, conditions.begin()) != 0) {
        throw GraderError("libseccomp refused the rule for " + name);
      }
    }
  }

  std::unique_ptr<void, void (*)(scmp_filter_ctx)> context_;
};

void allow_files(Filter& filter) {
  // Before its third version, Landlock lets a file that is opened for reading be emptied by O_TRUNC.
  for (const auto& [name, flags] : {std::pair{"open", 1U}, std::pair{"openat", 2U}}) {
    filter.allow(name, {masked(flags, O_TRUNC, 0)});
    filter.allow(name, {masked(flags, O_TRUNC | O_ACCMODE, O_TRUNC | O_WRONLY)});
    filter.allow(name, {masked(flags, O_TRUNC | O_ACCMODE, O_TRUNC | O_RDWR)});
  }
  // Landlock does not guard modes and times. Linkers set them, so these report success and do nothing.
  filter.skip_with_errno(0, "chmod fchmod fchmodat utimensat umask");
  filter.skip_with_errno(EOPNOTSUPP, "fallocate");
  // Not F_SETOWN, which aims signals, nor locks and leases, which stall others.
  for (const int command :
       {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_ADD_SEALS, F_GET_SEALS}) {
    filter.allow("fcntl", {is_int(1, command)});
  }
  for (const int request : {TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX}) {
    filter.allow("ioctl", {is_int(1, request)});
  }
}

// Without setsid and setpgid no child leaves the process group, so one signal ends them all.
void allow_own_processes(Filter& filter) {
  constexpr std::uint64_t escapes = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                                    CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
  filter.allow("clone", {masked(0, escapes, 0)});
  filter.allow("kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo prlimit64", {is_int(0, ::getpid())});
  filter.allow("kill prlimit64 sched_setaffinity", {is_int(0, 0)});
  for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_SET_PDEATHSIG}) {
    filter.allow("prctl", {is_int(0, option)});
  }
}

// With no connect and no datagrams, a local socket reaches nothing but its own pair.
void allow_local_sockets(Filter& filter, const char* names) {
  constexpr std::uint64_t type_without_flags = 0xf;
  for (const unsigned type : {SOCK_STREAM, SOCK_SEQPACKET}) {
    filter.allow(names, {is_int(0, AF_UNIX), masked(1, type_without_flags, type)});
  }
}

void allow_gpu_driver(Filter& filter) {
  // The driver listens on a local socket, and gives up if it cannot.
  allow_local_sockets(filter, "socket");
  filter.allow("bind listen");
  // By their type byte: the driver's control calls, those of unified memory, and those of WSL's /dev/dxg.
  for (const unsigned type : {unsigned{'F'}, 0U, unsigned{'G'}}) {
    filter.allow("ioctl", {masked(1, 0xff00, type << 8U)});
  }
}

}  // namespace

// A filter of its own, because within one a wider rule would swallow these. The stricter of two decides.
void forbid_outside_signals() {
  Filter filter(SCMP_ACT_ALLOW);
  for (const int signal : outside_signals) {
    filter.kill_on("kill rt_sigqueueinfo", {is_int(0, ::getpid()), is_int(1, signal)});
    filter.kill_on("kill", {is_int(0, 0), is_int(1, signal)});
    filter.kill_on("tgkill rt_tgsigqueueinfo", {is_int(0, ::getpid()), is_int(2, signal)});
  }
  filter.load();
}

bool filter_system_calls(bool gpu) {
  // Any call without a rule fails as if the kernel lacked it, which makes the C library use an older one.
  Filter filter(SCMP_ACT_ERRNO(ENOSYS));
  filter.allow(harmless_calls);
  allow_files(filter);
  allow_own_processes(filter);
  allow_local_sockets(filter, "socketpair");
  filter.skip_with_errno(ENOENT, "connect");
  if (gpu) allow_gpu_driver(filter);
  return filter.load();
}

}  // namespace warpgrade::sandbox
