#pragma once

#include <span>

#include "cpu_device/server/session.hpp"

namespace warpgrade::cpu_device {

// Looks for the case's landmarks in bytes that have come from the host.
void look_for_landmarks(Session& session, std::span<const std::byte> bytes);

// Before a case's first launch: what the host has put into pinned or managed memory is the device's to read.
void look_for_landmarks_in_mapped_memory(Session& session);

}  // namespace warpgrade::cpu_device
