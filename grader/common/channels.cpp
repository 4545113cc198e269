#include "common/channels.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>

#include "common/files.hpp"

namespace warpgrade {

std::pair<FileDescriptor, FileDescriptor> connected_sockets(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_system_error("make a socket");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

FileDescriptor shareable_memory(const char* name, std::size_t bytes) {
  FileDescriptor file(::memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ::ftruncate(file.get(), static_cast<off_t>(bytes)) != 0 ||
      ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    throw_system_error("make shared memory");
  }
  return file;
}

}  // namespace warpgrade
