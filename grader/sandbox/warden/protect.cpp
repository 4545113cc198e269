#include "sandbox/warden/protect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.hpp"
#include "sandbox/machine.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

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
      "this machine has no Landlock and allows no namespaces, so only file permissions keep submissions out "
      "of {}, and it cannot be closed to other users. Move it into a folder of mode 700.",
      secret.string());
}

}  // namespace

std::string protect(const Protections& protections, const std::vector<fs::path>& secrets) {
  if (!protections.hide_files() && !protections.separate_user) {
    return "this machine has no Landlock (Linux 5.13 and later) and allows no user namespaces, so a "
           "submission could read every file that you can. Ask its administrator to allow user namespaces, "
           "or grade as root or on another machine.";
  }
  std::string refusal;
  for (const fs::path& given : secrets) {
    const fs::path secret = fs::weakly_canonical(fs::absolute(given));
    std::string problem = protections.hide_files() ? "" : close_to_others(secret);
    if (is_system_path(secret) && (!protections.separate_user || is_open_to_others(secret))) {
      problem =
          secret.string() +
          " lies among the system's software, where every submission can read it. Move it to another folder.";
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
