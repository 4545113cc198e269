#include "cpu_device/runtime/metering.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "common/cpu_time.hpp"
#include "cpu_device/runtime/channel.hpp"
#include "cpu_device/runtime/hooks.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

std::atomic<pid_t> metered_process = 0;
std::atomic<std::int64_t> spent_nanoseconds = 0;
thread_local std::int64_t work_start = 0;  // Zero while the thread does not work for the runtime.

// The judge sees sleeps by itself, but not their lines, and on a loaded machine not all of their length. Only
// the first thread's are sure to hold up the call.
void note_sleep(std::uint64_t nanoseconds) {
  if (is_metered() && metered_process == syscall(SYS_gettid)) ask("sleep", Call::note, {0, nanoseconds});
}

}  // namespace

bool is_metered() { return metered_process != 0; }

std::int64_t runtime_nanoseconds() { return spent_nanoseconds; }

bool set_at_work(bool at_work) {
  const bool before = work_start != 0;
  if (at_work == before || !is_metered()) return before;
  const std::int64_t now = thread_cpu_nanoseconds();
  if (before) spent_nanoseconds += now - work_start;
  work_start = at_work ? now : 0;
  return before;
}

extern "C" {

void warpgrade_meter_runtime() { metered_process = getpid(); }

void* warpgrade_host_copy(void* (*copy)(void*, const void*, std::size_t), void* to, const void* from,
                          std::size_t bytes) {
  constexpr std::size_t smallest_transfer = 4096;  // Reading the clock takes as long as copying this much.
  if (bytes < smallest_transfer || !(belongs_to_device(to) || belongs_to_device(from)))
    return copy(to, from, bytes);
  const RuntimeWork work;
  return copy(to, from, bytes);
}

// The linker sends a graded program's calls here, with --wrap.
int __real_nanosleep(const timespec* time, timespec* rest);
int __real_usleep(useconds_t microseconds);
unsigned __real_sleep(unsigned seconds);

int __wrap_nanosleep(const timespec* time, timespec* rest) {
  if (time != nullptr) note_sleep(time->tv_sec * std::uint64_t{1'000'000'000} + time->tv_nsec);
  return __real_nanosleep(time, rest);
}
int __wrap_usleep(useconds_t microseconds) {
  note_sleep(microseconds * std::uint64_t{1000});
  return __real_usleep(microseconds);
}
unsigned __wrap_sleep(unsigned seconds) {
  note_sleep(seconds * std::uint64_t{1'000'000'000});
  return __real_sleep(seconds);
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
