#include "cpu_device/runtime/metering.hpp"

#include <unistd.h>

#include <atomic>

#include "common/cpu_time.hpp"
#include "cpu_device/runtime/channel.hpp"
#include "cpu_device/runtime/hooks.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

std::atomic<pid_t> metered_process = 0;
std::atomic<std::int64_t> spent_nanoseconds = 0;
thread_local bool at_work = false;

// Only so that advice can name the line. A forked child must keep off the device's socket.
void note_sleep() {
  if (is_metered() && metered_process == getpid()) ask("sleep", Call::note, {});
}

}  // namespace

bool is_metered() { return metered_process != 0; }

std::int64_t runtime_nanoseconds() { return spent_nanoseconds; }

RuntimeWork::RuntimeWork() {
  if (is_metered() && !std::exchange(at_work, true)) start_ = thread_cpu_nanoseconds();
}

RuntimeWork::~RuntimeWork() {
  if (start_ == 0) return;
  spent_nanoseconds += thread_cpu_nanoseconds() - start_;
  at_work = false;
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
  note_sleep();
  return __real_nanosleep(time, rest);
}
int __wrap_usleep(useconds_t microseconds) {
  note_sleep();
  return __real_usleep(microseconds);
}
unsigned __wrap_sleep(unsigned seconds) {
  note_sleep();
  return __real_sleep(seconds);
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
