#include "judge/context/gpu_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

#include "common/files.hpp"

namespace warpgrade::judge {

GpuLock::GpuLock(const InstalledGpu& gpu, GpuUse use, const Deadline& deadline) {
  // Not TMPDIR, which differs between users and between a cluster's jobs.
  const std::string path = "/tmp/warpgrade-" + gpu.uuid + ".lock";
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  file_ = FileDescriptor(::open(path.c_str(), flags | O_CREAT | O_EXCL, 0644));
  if (file_) {
    ::fchmod(file_.get(), 0644);
  } else {
    file_ = FileDescriptor(::open(path.c_str(), flags));
  }
  if (!file_) throw_system_error("open " + path);
  const bool may_block = deadline.at == Clock::time_point::max();
  while (::flock(file_.get(), (use == GpuUse::call ? LOCK_EX : LOCK_SH) | (may_block ? 0 : LOCK_NB)) != 0) {
    if (errno != EWOULDBLOCK && errno != EINTR) throw_system_error("lock " + path);
    deadline.check();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace warpgrade::judge
