#include "judge/runtime/host_speed.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "common/cpu_time.hpp"

namespace warpgrade::judge {
namespace {

// What host code in these courses does: it branches, adds up, and strides through more than the inner caches.
std::uint32_t do_typical_work(std::vector<std::uint32_t>& values) {
  constexpr std::size_t side = 1024;
  constexpr std::ptrdiff_t sorted = 1 << 15;
  values.resize(side * side);
  std::uint32_t state = 1;
  for (std::uint32_t& value : values) value = state = state * 1664525 + 1013904223;
  std::sort(values.begin(), values.begin() + sorted);
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      std::swap(values[row * side + column], values[column * side + row]);
  }
  return values[state % values.size()];
}

HostSpeed measure_host_speed() {
  constexpr int tries = 3;
  constexpr int readings_for_a_tick = 2;
  HostSpeed speed{.yardstick_ms = 1e9};
  for (int reading = 0; reading < readings_for_a_tick; ++reading) {
    const std::int64_t start = thread_cpu_nanoseconds();
    std::int64_t now = start;
    while (now == start) now = thread_cpu_nanoseconds();
    speed.tick_ms = 1e-6 * static_cast<double>(now - start);
  }
  std::vector<std::uint32_t> values;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const std::int64_t start = thread_cpu_nanoseconds();
    double ms = 0;
    int rounds = 0;
    for (; ms <= 10 * speed.tick_ms; ++rounds) {
      [[maybe_unused]] const volatile std::uint32_t kept = do_typical_work(values);
      ms = 1e-6 * static_cast<double>(thread_cpu_nanoseconds() - start);
    }
    speed.yardstick_ms = std::min(speed.yardstick_ms, ms / rounds);
  }
  return speed;
}

}  // namespace

const HostSpeed& host_speed() {
  static const HostSpeed speed = measure_host_speed();
  return speed;
}

}  // namespace warpgrade::judge
