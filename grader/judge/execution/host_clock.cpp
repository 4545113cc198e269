#include "judge/execution/host_clock.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace warpgrade::judge {
namespace {

constexpr double seconds_between_readings = 0.1;  // Each searches the machine for the program's children.
// A longer pause, in which the judge did not run either, was the machine's.
constexpr double longest_believed_pause = 0.3;

}  // namespace

HostClock::HostClock(const sandbox::Process& program, const cpu_device::Device* device, bool exact)
    : process_(program), cpu_device_(device), exact_(exact) {
  if (!exact) return;
  let_program_settle();
  read_processor_times();
  last_look_ = Clock::now();
}

std::chrono::microseconds HostClock::time_between_looks() const {
  return std::chrono::microseconds(exact_ ? 500 : 20'000);
}

// The kernel adds up the time of a running thread only now and then.
void HostClock::let_program_settle() const {
  constexpr int most_tries = 100;
  for (int tries = 0; tries < most_tries && !process_.is_asleep(); ++tries)
    std::this_thread::sleep_for(std::chrono::microseconds(50));
}

void HostClock::read_processor_times() {
  const double before = program_.now + device_.now;
  // A process that has ended reads as zero.
  program_.now = std::max(program_.now, process_.cpu_seconds());
  if (cpu_device_ != nullptr) {
    device_.now = cpu_device_->process().cpu_seconds();
    service_.now = 1e-9 * static_cast<double>(cpu_device_->status().service_nanoseconds);
  }
  if (!std::exchange(has_read_, true)) {
    for (Reading* reading : {&program_, &device_, &service_}) reading->start = reading->now;
  }
  if (program_.now + device_.now > before) stalled_seconds_ = 0;
  watched_at_reading_ = seconds_watched_;
}

// If the program waits for an answer, the device is at work, or can run, or has taken a turn meanwhile.
bool HostClock::is_asleep() const {
  if (cpu_device_ == nullptr) return process_.is_asleep();
  const std::uint64_t turns = cpu_device_->status().turns;
  return turns % 2 == 1 && process_.is_asleep() && cpu_device_->process().is_asleep() &&
         cpu_device_->status().turns == turns;
}

void HostClock::look(const std::function<bool()>& has_replied) {
  const double pause = std::min(seconds_since(last_look_), longest_believed_pause);
  last_look_ = Clock::now();
  seconds_watched_ += pause;
  const bool asleep = is_asleep() && !has_replied();
  // When the judge was kept waiting, a sleep that it has only just seen may have only just begun.
  const double usual_pause = 2 * std::chrono::duration<double>(time_between_looks()).count();
  if (asleep) sleeping_seconds_ += was_asleep_ ? pause : std::min(pause, usual_pause);
  was_asleep_ = asleep;
  stalled_seconds_ = asleep ? 0 : stalled_seconds_ + pause;
  if (seconds_watched_ - watched_at_reading_ >= seconds_between_readings) read_processor_times();
}

bool HostClock::is_past(double seconds) const {
  const double own = program_.now - program_.start + sleeping_seconds_;
  return std::min(own, seconds_watched_) > seconds || service_.now - service_.start > seconds;
}

HostTime HostClock::finish() {
  if (!exact_) return {};
  let_program_settle();
  read_processor_times();
  return {program_.now - program_.start, sleeping_seconds_};
}

}  // namespace warpgrade::judge
