#pragma once

#include "cpu_device/server/context.hpp"

namespace warpgrade::cpu_device {

// Has the program do what queued work needs of it, and waits. A program that has ended is not asked.
// `bytes` are those to write, or take those that are read.
void run_upcall(Context& context, protocol::Upcall upcall, const protocol::Values& arguments,
                std::span<std::byte> bytes = {});

}  // namespace warpgrade::cpu_device
