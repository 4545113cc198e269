#pragma once

#include <cstddef>

namespace warpgrade::cpu_device {
inline constexpr int device_channel_descriptor = 200;
}

// What the stand-in runtime offers the harness beyond CUDA. Weak, so they are null on the real runtime.
extern "C" {
// Names a buffer in findings. A device buffer is then no leak; copies are held to a host buffer's bounds.
// Zero bytes forgets a host buffer.
[[gnu::weak]] void warpgrade_name_buffer(const void* buffer, std::size_t bytes, const char* name);
// Makes a device buffer fresh again: 0xFF bytes that count as never written.
[[gnu::weak]] void warpgrade_poison_buffer(void* buffer);
// From here on, the stand-in's own processor time is told to the device, and so are the places of sleeps.
[[gnu::weak]] void warpgrade_meter_runtime();
// Makes a copy on the host. To or from pinned or managed memory it is a transfer, and no arithmetic.
[[gnu::weak]] void* warpgrade_host_copy(void* (*copy)(void*, const void*, std::size_t), void* to,
                                        const void* from, std::size_t bytes);
}
