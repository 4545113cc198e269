#include <fmt/format.h>

#include <cstring>

#include "sandbox/process.hpp"

namespace warpgrade::sandbox {

std::string describe(const Outcome& outcome) {
  const std::uint64_t megabytes = outcome.limit >> 20U;
  switch (outcome.end) {
    case Outcome::End::exited: return fmt::format("exited with status {}", outcome.code);
    case Outcome::End::signalled:
      // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc's buffer is per thread.
      return fmt::format("was ended by signal {} ({})", outcome.code, ::strsignal(outcome.code));
    case Outcome::End::out_of_time:
      if (outcome.limit == 0) return "did not finish in time";
      return fmt::format("did not finish within {} s of processor time", outcome.limit);
    case Outcome::End::out_of_memory: return fmt::format("used more than {} MB of memory", megabytes);
    case Outcome::End::too_much_output: return fmt::format("printed more than {} MB", megabytes);
    case Outcome::End::too_many_processes:
      return fmt::format("started more than {} processes or threads", outcome.limit);
    case Outcome::End::too_much_disk:
      return fmt::format("wrote more than {} MB of files, or too many files", megabytes);
  }
  return "ended";
}

}  // namespace warpgrade::sandbox
