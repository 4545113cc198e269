#include "sandbox/warden/landlock.hpp"

#include <fcntl.h>

#include <algorithm>

#include "common/files.hpp"

namespace warpgrade::sandbox {
namespace {

// The kernel's interface, spelt out because <linux/landlock.h> is often missing, or older than the kernel.
struct RulesetAttributes {
  std::uint64_t file_rights;
  std::uint64_t network_rights;
  std::uint64_t scopes;
};
struct [[gnu::packed]] PathRule {
  std::uint64_t rights;
  std::int32_t descriptor;
};
constexpr long create_ruleset_call = 444;
constexpr long add_rule_call = 445;
constexpr long restrict_self_call = 446;
constexpr int query_version = 1;
constexpr int path_rule = 1;

constexpr std::uint64_t execute_right = 1U << 0U;
constexpr std::uint64_t write_right = 1U << 1U;
constexpr std::uint64_t read_right = 1U << 2U;
constexpr std::uint64_t list_right = 1U << 3U;
constexpr std::uint64_t make_device_rights = 1U << 6U | 1U << 11U;
constexpr std::uint64_t rights_of_abi_1 = (1U << 13U) - 1;
constexpr std::uint64_t refer_right = 1U << 13U;
constexpr std::uint64_t truncate_right = 1U << 14U;
constexpr std::uint64_t device_ioctl_right = 1U << 15U;
constexpr std::uint64_t tcp_bind_and_connect = 3;
constexpr std::uint64_t abstract_sockets_and_signals = 3;

std::uint64_t since_abi(int abi, std::uint64_t flags) { return landlock_abi() >= abi ? flags : 0; }

}  // namespace

int landlock_abi() {
  static const long abi = ::syscall(create_ruleset_call, nullptr, 0, query_version);
  return static_cast<int>(std::max(abi, 0L));
}

LandlockRules::LandlockRules(const FileAccess& access)
    : known_rights_(rights_of_abi_1 | since_abi(2, refer_right) | since_abi(3, truncate_right) |
                    since_abi(5, device_ioctl_right)) {
  const RulesetAttributes denied{known_rights_, since_abi(4, tcp_bind_and_connect),
                                 since_abi(6, abstract_sockets_and_signals)};
  rules_ = FileDescriptor(static_cast<int>(::syscall(create_ruleset_call, &denied, sizeof denied, 0)));
  if (!rules_) throw_system_error("make Landlock rules");
  for (const auto& path : access.readable) allow(path, execute_right | read_right | list_right);
  for (const auto& path : access.writable) allow(path, ~make_device_rights);
}

void LandlockRules::allow(const std::filesystem::path& path, std::uint64_t rights) {
  const FileDescriptor target(::open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!target) return;
  if (!std::filesystem::is_directory(path)) {
    rights &= execute_right | write_right | read_right | truncate_right | device_ioctl_right;
  }
  const PathRule rule{rights & known_rights_, target.get()};
  if (::syscall(add_rule_call, rules_.get(), path_rule, &rule, 0) != 0) {
    throw_system_error("add a Landlock rule for " + path.string());
  }
}

void LandlockRules::enforce() const {
  if (::syscall(restrict_self_call, rules_.get(), 0) != 0) throw_system_error("enforce Landlock");
}

}  // namespace warpgrade::sandbox
