#include "sandbox/warden/probe.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <system_error>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/scratch.hpp"
#include "sandbox/warden/file_view.hpp"
#include "sandbox/warden/identity.hpp"
#include "sandbox/warden/landlock.hpp"
#include "sandbox/warden/syscall_filter.hpp"

namespace warpgrade::sandbox {
namespace {

// Protections cannot be undone, hence the child. Returns zero if `action` gave true, or else an errno value.
template <typename Action>
int error_in_child(const Action& action) {
  const pid_t child = ::fork();
  if (child == 0) {
    try {
      ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      ::_exit(action() ? 0 : EPERM);
    } catch (const std::system_error& error) {
      ::_exit(error.code().value());
    } catch (const std::bad_alloc&) {
      ::_exit(ENOMEM);
    } catch (const std::exception&) {
      ::_exit(errno != 0 ? errno : EPERM);
    }
  }
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) != child) return errno;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  return WTERMSIG(status) == SIGSYS ? EPERM : EINTR;  // Some containers kill for a forbidden call.
}

// Administrators turn namespaces off with a limit of zero, which gives the same error as using them all up.
bool namespaces_are_turned_off(bool separate_user) {
  return read_file("/proc/sys/user/max_mnt_namespaces") == "0\n" ||
         (!separate_user && read_file("/proc/sys/user/max_user_namespaces") == "0\n");
}

bool is_shortage(int error) {
  return error == ENOSPC || error == ENOMEM || error == EAGAIN || error == EMFILE || error == ENFILE ||
         error == EINTR;
}

}  // namespace

bool file_view_works(const std::filesystem::path& scratch, std::optional<uid_t> user) {
  const std::string way_out = fmt::format("/proc/{}/root/", ::getpid());
  const int error = error_in_child([&] {
    enter_file_view({.readable = system_paths(), .writable = {scratch}}, scratch, user.has_value());
    if (user) become_user(*user, {});
    drop_capabilities();
    return ::access("/bin/sh", X_OK) == 0 && ::access(scratch.c_str(), W_OK) == 0 &&
           ::access("/", W_OK) != 0 && ::access(way_out.c_str(), F_OK) != 0;
  });
  if (is_shortage(error) && !namespaces_are_turned_off(user.has_value())) {
    throw GraderError(fmt::format(
        "cannot make a namespace for a confined program: {}. Run fewer jobs at once, or have the limits in "
        "/proc/sys/user raised.",
        std::generic_category().message(error)));
  }
  return error == 0;
}

Protections probe_protections() {
  const Scratch scratch;
  const std::optional<uid_t> user = give_to_fresh_user(scratch.path());
  return {
      .landlock = error_in_child([] { return LandlockRules({}).enforce(), true; }) == 0 ? landlock_abi() : 0,
      .file_view = landlock_abi() == 0 && file_view_works(scratch.path(), user),
      .seccomp = error_in_child([] { return filter_system_calls(false); }) == 0,
      .separate_user = user && error_in_child([&] { return become_user(*user, {}), true; }) == 0};
}

}  // namespace warpgrade::sandbox
