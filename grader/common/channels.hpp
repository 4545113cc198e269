#pragma once

#include <cstddef>
#include <utility>

#include "common/file_descriptor.hpp"

// Ways to reach another process. Failing to make one is a GraderError.
namespace warpgrade {

// `type` is SOCK_STREAM or SOCK_SEQPACKET.
std::pair<FileDescriptor, FileDescriptor> connected_sockets(int type);

// Sealed at its size, or the other process could shrink it under us.
FileDescriptor shareable_memory(const char* name, std::size_t bytes);

}  // namespace warpgrade
