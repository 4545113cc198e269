// What confinement adds to a process: sandbox::run beside a plain spawn of the same program, interleaved.
// cmake --build build --target bench_confinement && build/bin/bench_confinement
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "sandbox/process.hpp"

namespace {

using Clock = std::chrono::steady_clock;

template <typename Work>
double milliseconds_of(const Work& work) {
  const auto start = Clock::now();
  if (!work()) throw std::runtime_error("/bin/true failed");
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

bool run_plainly() {
  std::string program = "/bin/true";
  const std::array<char*, 2> arguments{program.data(), nullptr};
  pid_t child = 0;
  int status = 1;
  if (::posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), nullptr) != 0) return false;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

bool run_confined() {
  const auto finished = warpgrade::sandbox::run({.arguments = {"/bin/true"}}, std::chrono::minutes(1));
  return finished.outcome.end == warpgrade::sandbox::Outcome::End::exited && finished.outcome.code == 0;
}

void compare(std::string_view caller) {
  constexpr std::size_t runs = 300;
  std::vector<double> plain;
  std::vector<double> confined;
  for (std::size_t run = 0; run < runs; ++run) {
    plain.push_back(milliseconds_of(run_plainly));
    confined.push_back(milliseconds_of(run_confined));
  }
  std::ranges::sort(plain);
  std::ranges::sort(confined);
  fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |\n", caller, plain[runs / 2], confined[runs / 2],
             confined[runs / 2] - plain[runs / 2], confined[runs * 95 / 100]);
}

}  // namespace

int main() try {
  fmt::print(
      "| Caller | Plain, ms | Confined, ms | Added, ms | Confined, 95th percentile "
      "|\n|---|--:|--:|--:|--:|\n");
  compare("small");
  const std::vector<char> answers(std::size_t{1} << 30, 1);
  compare(fmt::format("holding {} GB", answers.size() >> 30U));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
