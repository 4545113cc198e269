#include "sandbox/warden/protect.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>

#include "common/files.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/scratch.hpp"
#include "sandbox/warden/identity.hpp"
#include "sandbox/warden/landlock.hpp"
#include "sandbox/warden/syscall_filter.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

// Protections cannot be undone, so each is tried in a child.
template <typename Action>
bool succeeds_in_child(const Action& action) {
  const pid_t child = ::fork();
  if (child == 0) {
    try {
      ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
      ::_exit(action() ? 0 : 1);
    } catch (const std::exception&) {
      ::_exit(1);
    }
  }
  int status = 1;
  return child > 0 && ::waitpid(child, &status, 0) == child && status == 0;
}

// Closes the folder itself, even below a private one: a link in a scratch folder skips the folders above.
std::string close_to_others(const fs::path& secret) {
  const auto is_open = [&] {
    return (fs::status(secret).permissions() & fs::perms::others_all) != fs::perms::none;
  };
  if (!fs::exists(secret) || !is_open()) return {};
  const bool shared =
      (fs::status(secret).permissions() & fs::perms::sticky_bit) != fs::perms::none ||
      std::ranges::any_of(system_paths(), [&](const fs::path& path) { return is_within(path, secret); });
  std::error_code failure;
  if (!shared) fs::permissions(secret, fs::perms::others_all, fs::perm_options::remove, failure);
  if (!is_open() || !is_open_to_others(secret)) return {};
  return fmt::format(
      "this kernel has no Landlock, so only file permissions keep submissions out of {}, and it cannot be "
      "closed to other users. Move it into a folder of mode 700.",
      secret.string());
}

}  // namespace

Protections probe_protections() {
  const Scratch scratch;
  const std::optional<uid_t> user = give_to_fresh_user(scratch.path());
  return {.landlock = succeeds_in_child([] { return LandlockRules().enforce(), true; }) ? landlock_abi() : 0,
          .seccomp = succeeds_in_child([] { return filter_system_calls(false); }),
          .separate_user = user && succeeds_in_child([&] { return become_user(*user, {}), true; })};
}

std::string protect(const Protections& protections, const std::vector<fs::path>& secrets) {
  if (protections.landlock == 0 && !protections.separate_user) {
    return "this kernel has no Landlock (Linux 5.13 and later) and we cannot switch to a separate user, so a "
           "submission could read all that you can. Run as root, or on a kernel with Landlock.";
  }
  std::string refusal;
  for (const fs::path& given : secrets) {
    const fs::path secret = fs::weakly_canonical(fs::absolute(given));
    std::string problem = protections.landlock == 0 ? close_to_others(secret) : "";
    if (is_system_path(secret) && (!protections.separate_user || is_open_to_others(secret))) {
      problem =
          secret.string() + " lies among the system's software, which every compiler run can read. Move it.";
    }
    if (refusal.empty()) refusal = problem;
  }
  if (refusal.empty() && !protections.seccomp) {
    return "this kernel cannot filter system calls, so a submission could use the network. Grade on a "
           "machine with seccomp.";
  }
  return refusal;
}

}  // namespace warpgrade::sandbox
