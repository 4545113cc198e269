#pragma once

#include "cpu_device/checks/watch.hpp"

// The exact level of race detection: each access against the cell's history and the synchronisation since.
namespace warpgrade::cpu_device {

// Whether the access has a history to add to, or may synchronise.
bool is_followed(const Access& access);
// Comes after the lane's access. `before` is what its bytes held until then.
void follow(const Access& access, u32 lane, const std::byte* before);
void complete_followed_copy(const Access& access);

}  // namespace warpgrade::cpu_device
