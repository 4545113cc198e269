#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

namespace warpgrade::cpu_device::control {

// As json::from_msgpack, for bytes from a confined process. That function recurses once for each level of
// nesting, and makes 16 bytes or more of each byte, so this one limits both. It takes no maps and no text.
nlohmann::json read_message_pack(const std::vector<std::uint8_t>& bytes);

// Throws a GraderError unless the condition holds.
void require_intact(bool condition);

}  // namespace warpgrade::cpu_device::control
