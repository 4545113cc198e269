#include "judge/runtime/host_time.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpgrade::judge {
namespace {

// Less than these can be noise: page faults and interrupts, or one look that fell badly.
constexpr double least_computing_ms = 2;
constexpr double least_sleeping_ms = 0.9;
constexpr double least_ticks = 4;
// Two runs of one program on a busy machine can differ by nearly this much.
constexpr double clear_factor = 1.5;

// The stand-in runtime shares the program's process, so its word on its own time is held to generous limits.
constexpr double most_runtime_ms_per_call = 0.2;
constexpr double most_runtime_ms_per_byte = 5e-6;
constexpr double unclaimed_ms_per_call = 0.003;  // For reading its clock.

double computing_ms(const CallResult& call, double slowness) {
  const cpu_device::HostActivity& activity = call.activity;
  double calls = 0;
  for (const cpu_device::ApiCalls& site : activity.sites) calls += static_cast<double>(site.calls);
  const double generosity = std::max(1.0, slowness);
  const double most = most_runtime_ms_per_call * calls +
                      most_runtime_ms_per_byte * static_cast<double>(activity.bytes_exchanged);
  const double in_runtime = std::clamp(1e3 * activity.claimed_runtime_seconds, 0.0, generosity * most);
  return 1e3 * call.host_time.computing_seconds - in_runtime - generosity * unclaimed_ms_per_call * calls;
}

// What was asked for is exact and repeats, so it counts unless the judge saw clearly more.
double sleeping_ms(const CallResult& call) {
  const double requested = 1e3 * call.activity.requested_sleep_seconds;
  const double seen = 1e3 * call.host_time.sleeping_seconds;
  return seen >= least_sleeping_ms + clear_factor * requested ? seen : requested;
}

}  // namespace

bool may_have_host_time(const CallResult& call) {
  return computing_ms(call, 1) >= least_computing_ms || sleeping_ms(call) > 0;
}

double host_ms_of(const CallResult& call, const HostSpeed& speed, double modelled_yardstick_ms) {
  const double slowness = speed.yardstick_ms / modelled_yardstick_ms;
  const double computing = computing_ms(call, slowness);
  const bool computes =
      computing >= std::max(least_computing_ms * std::max(1.0, slowness), least_ticks * speed.tick_ms);
  const double ms = (computes ? computing / slowness : 0) + sleeping_ms(call);
  return std::stod(fmt::format("{:.1e}", ms));  // It is not known to more digits.
}

double charged_host_ms(double own, double reference) {
  return own > clear_factor * reference || clear_factor * own < reference ? own : reference;
}

}  // namespace warpgrade::judge
