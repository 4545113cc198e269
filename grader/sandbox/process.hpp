#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warpgrade::sandbox {

struct Limits {
  std::uint64_t memory_bytes = std::uint64_t{8} << 30;
  std::uint64_t file_bytes = std::uint64_t{256} << 20;
  std::uint64_t output_bytes = std::uint64_t{64} << 20;  // Past this the process is ended.
  std::uint64_t kept_output_bytes = 16 << 10;            // Half from the start, half from the end.
  unsigned processes = 64;
};

struct Command {
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // Added to a minimal one.
  std::vector<std::filesystem::path> readable;     // Beside the system's programs and libraries.
  std::vector<std::filesystem::path> writable;     // Beside a private scratch folder.
  std::filesystem::path directory;                 // The scratch folder when empty.
  std::map<int, int> descriptors;                  // The child's number to ours; 0 to 2 replace the defaults.
  Limits limits;
  bool gpu = false;
};

struct Outcome {
  enum class End { exited, signalled, out_of_time, out_of_memory, too_much_output };
  End end = End::exited;
  int code = 0;  // Exit status or signal.
};

// A confined child. Failing to start or confine it is a GraderError. Destruction ends all that it started.
class Process {
 public:
  explicit Process(const Command& command);
  ~Process();

  // Empty while the process still runs after that long.
  std::optional<Outcome> wait_for(std::chrono::milliseconds time);
  void kill();
  // Standard output and error since the last call: capped, valid UTF-8, with no control sequences.
  std::string take_output();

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
