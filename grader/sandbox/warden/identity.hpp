#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <vector>

namespace warpgrade::sandbox {

// From here on lies a range of user IDs that no distribution hands out.
inline constexpr uid_t first_unused_user = 0x70000000;

// Gives the folder to a user ID that no account and no other run has. Empty if we cannot act as one.
std::optional<uid_t> give_to_fresh_user(const std::filesystem::path& folder);

void become_user(uid_t user, const std::vector<gid_t>& groups);
void drop_capabilities();

}  // namespace warpgrade::sandbox
