// The sandbox runs an untrusted program with only the files, system calls and resources that it is given.
// Each Process starts a supervisor, warpgrade-warden (warden/), which confines the program, enforces its
// limits and cleans up, even if the caller is killed. docs/security.md lists the guarantees.
//
// This folder may use common/, fmt and libseccomp. It knows nothing of compilers, tasks or grades.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warpgrade::sandbox {

// Each limit holds for the program and all that it starts, together.
struct Limits {
  std::uint64_t memory_bytes = std::uint64_t{8} << 30;   // Touched, not reserved. At most usable_memory().
  std::uint64_t file_bytes = std::uint64_t{256} << 20;   // In the scratch folder.
  std::uint64_t output_bytes = std::uint64_t{64} << 20;  // Between two calls of take_output().
  std::uint64_t kept_output_bytes = 16 << 10;            // Half from the start, half from the end.
  unsigned processes = 64;
  unsigned threads = 1024;
  unsigned cpu_seconds = 0;  // Zero sets no limit.
};

// What users, schedulers and the kernel end or stop a program with, through no fault of its own.
inline constexpr std::array outside_signals{SIGKILL, SIGTERM, SIGINT,  SIGHUP,  SIGQUIT,
                                            SIGUSR1, SIGUSR2, SIGXCPU, SIGSTOP, SIGTSTP};

struct Command {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // Added to a minimal one.
  // Beside the system's programs and libraries and a private scratch folder. File permissions still apply,
  // and under root the child is another user: prefer `files`, `links` and `descriptors`, which always work.
  // Spell each path as the program will: in a private view, other symbolic links to it may not exist.
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  std::filesystem::path directory;  // The scratch folder when empty.
  std::map<int, int> descriptors;   // The child's number (below 250) to ours; 0 to 2 replace the defaults.
  Limits limits;
  bool gpu = false;
  bool as_caller = false;  // Stay root if we are: for the user's own program, working on their own files.
  // The program dies of SIGSYS if it sends itself one of `outside_signals`, so those can be blamed on the
  // machine.
  bool guards_signals = false;
  std::map<std::filesystem::path, std::string> files;  // Written into the scratch folder beforehand.
  // Names in the scratch folder under which a file or folder can be read, even below a private folder.
  std::map<std::filesystem::path, std::filesystem::path> links;
};

struct Outcome {
  enum class End {
    exited,
    signalled,
    out_of_time,
    out_of_memory,
    too_much_output,
    too_many_processes,
    too_much_disk,
  };
  End end = End::exited;
  int code = 0;             // Exit status or signal.
  std::uint64_t limit = 0;  // The limit that was passed, in bytes, processes or seconds; zero if unknown.
};

// Completes "The program ...", such as "used more than 512 MB of memory".
std::string describe(const Outcome& outcome);

// A confined child. Failing to start or confine it is a GraderError. Destruction ends all that it started,
// and so does our own death.
class Process {
 public:
  explicit Process(const Command& command);
  ~Process();

  // Empty while the process still runs after that long.
  std::optional<Outcome> wait_for(std::chrono::milliseconds time);
  // Waits for the end, which comes as `out_of_time` after that long.
  Outcome finish_within(std::chrono::milliseconds time);
  void kill();
  // Stops all of its threads and children until resume().
  void suspend();
  void resume();
  // Processor time so far, over all of its threads and children. Zero once it has ended.
  double cpu_seconds() const;
  // For a core, over its first thread and its children's. Zero once it has ended.
  double seconds_kept_waiting() const;
  // Whether it waits for something other than a core, a disk or resume(). It knows the children that
  // cpu_seconds() last found, since searching for them takes too long to do often.
  bool is_asleep() const;
  // Standard output and error since the last call: capped, valid UTF-8, with no control sequences.
  std::string take_output();
  // Lasts as long as this object. What it holds is the child's work, and no more to be trusted.
  const std::filesystem::path& scratch() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Finished {
  Outcome outcome;
  std::string output;
};

Finished run(const Command& command, std::chrono::milliseconds time_limit);

}  // namespace warpgrade::sandbox
