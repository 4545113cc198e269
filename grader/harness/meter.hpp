#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace warpgrade::harness {

// Asks the kernel itself, because student code can define any function of the C library anew.
inline std::int64_t nanoseconds() {
  timespec now{};
#ifdef __x86_64__
  long number = SYS_clock_gettime;
  asm volatile("syscall" : "+a"(number) : "D"(CLOCK_MONOTONIC), "S"(&now) : "rcx", "r11", "memory");
#else
  ::syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
#endif
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Adds up the time of allocations and transfers, in programs that are linked with the metered calls.
struct Meter {
  std::atomic<bool> running = false;
  std::atomic<std::int64_t> transfer_ns = 0;
};

inline Meter meter;

}  // namespace warpgrade::harness
