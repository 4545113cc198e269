#pragma once

#include <cstddef>

namespace warpgrade::cpu_device::runtime {

// Visits each page of the host side of a copy. A bad pointer then ends the program here, with a finding,
// and not halfway through a message.
void probe_host_rows(const char* function, const void* rows, std::size_t pitch, std::size_t width,
                     std::size_t height, bool for_writing);

}  // namespace warpgrade::cpu_device::runtime
