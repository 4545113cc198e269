#pragma once

#include <vector>

#include "sandbox/process.hpp"
#include "toolchain/cache.hpp"

namespace warpgrade::toolchain {

// The limit that a student answers for is processor time. This one only catches a machine that stands still.
inline constexpr std::chrono::minutes longest_wait{15};

// Names in a compile's scratch folder.
inline constexpr std::string_view unit_file = "unit.cu";
inline constexpr std::string_view submission_folder = "submission/";
inline constexpr std::string_view overriding_headers = "stand-ins";
inline constexpr std::string_view fallback_headers = "fallbacks";
// Stands in the steps for the folder of the task's file, which any of its headers may include from.
inline constexpr std::string_view task_folder = "TASK_FOLDER";

// What nvcc would do to compile one file, by its own account (--dryrun). Running the steps ourselves lets
// the host's and the device's go side by side.
struct Toolkit {
  std::string version;
  std::string fingerprint;
  std::filesystem::path programs;                // nvcc's folder, as `variables` and `steps` spell it.
  std::map<std::string, std::string> variables;  // The steps' environment.
  std::vector<std::string> steps;                // Shell commands. $HOME is the scratch folder.
  std::vector<std::filesystem::path> folders;    // What the steps read beside the system's software.
  std::vector<std::filesystem::path> library_folders;
};

struct Dialect {
  int architecture = 0;
  std::optional<int> gpu_architecture;
  bool device_lambdas = false;  // The flag for them slows any compile by a third or more.
  std::string unit{unit_file};
  std::vector<std::string> flags;
};

// The one that set-up has chosen, for nvcc, the linker and the oracles.
std::filesystem::path host_compiler();
std::vector<std::filesystem::path> host_compiler_folders();
// For a link. The libraries of a compiler that is not the system's would be out of reach at run time.
std::vector<std::string> host_runtime_flags(bool with_openmp = false);

// Starts no process if the cache knows this toolkit. Machine code is left out if nvcc is too old for the GPU.
Toolkit describe_toolkit(const std::filesystem::path& nvcc, const Dialect& dialect, const Cache& cache);

// A command of our own, with no submission in it, which may read what we may.
sandbox::Command trusted_command(std::vector<std::string> arguments);

}  // namespace warpgrade::toolchain
