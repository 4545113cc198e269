#include "sandbox/warden/identity.hpp"

#include <grp.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <random>

#include "common/files.hpp"

namespace warpgrade::sandbox {
namespace {

using Capabilities = std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3>;

bool can_manage_other_users() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  Capabilities held{};
  ::syscall(SYS_capget, &header, held.data());
  constexpr unsigned needed = CAP_TO_MASK(CAP_CHOWN) | CAP_TO_MASK(CAP_DAC_OVERRIDE) |
                              CAP_TO_MASK(CAP_FOWNER) | CAP_TO_MASK(CAP_KILL) | CAP_TO_MASK(CAP_SETGID) |
                              CAP_TO_MASK(CAP_SETUID);
  return (held[0].effective & needed) == needed;
}

}  // namespace

std::optional<uid_t> give_to_fresh_user(const std::filesystem::path& folder) {
  if (::geteuid() != 0 || !can_manage_other_users()) return std::nullopt;
  // Drawn at random, so that even containers on one host do not meet.
  constexpr uid_t unused_users = 0x0f000000;  // Ends below 2^31, which some programs take for negative.
  const uid_t anywhere = first_unused_user + std::random_device{}() % unused_users;
  // A rootless container has only 65536 IDs. There our process ID tells concurrent runs apart.
  constexpr uid_t small_range_start = 30000;  // Far above the accounts that an image usually has.
  constexpr uid_t small_range_size = 30000;
  const uid_t in_small_range = small_range_start + static_cast<uid_t>(::getpid()) % small_range_size;
  for (const uid_t user : {anywhere, in_small_range}) {
    if (::chown(folder.c_str(), user, user) != 0) continue;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (::lchown(entry.path().c_str(), user, user) != 0) throw_system_error("hand over a scratch file");
    }
    return user;
  }
  return std::nullopt;
}

void become_user(uid_t user, const std::vector<gid_t>& groups) {
  if (::setgroups(groups.size(), groups.data()) != 0 || ::setresgid(user, user, user) != 0 ||
      ::setresuid(user, user, user) != 0) {
    throw_system_error("become an unprivileged user");
  }
}

void drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  const Capabilities none{};
  if (::syscall(SYS_capset, &header, none.data()) != 0) throw_system_error("drop capabilities");
}

}  // namespace warpgrade::sandbox
